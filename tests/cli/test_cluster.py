"""Shards under a real Slurm and Open MPI, both started here, give the file of one process."""

import signal
import subprocess
import tempfile
from pathlib import Path

from harness import KILN, ROOT, KilnTest
from private_cluster import ENVIRONMENT, Slurm, leave_the_network, require_programs, wait_until
from run_scenes import DROP

AUTOMATIC = (KILN, "simulate", "drop.yaml", "--shard", "auto", "-o", "shards/{shard}.h5")


def setUpModule():
    leave_the_network()


class ShardsTest(KilnTest):
    def setUp(self):
        super().setUp()
        self.write("drop.yaml", DROP)
        (self.folder / "shards").mkdir()

    def assert_shards_are_one_run(self, count, *options):
        shards = sorted(self.folder.glob("shards/*"))
        self.assertEqual([path.name for path in shards], [f"{i}.h5" for i in range(count)])
        alone = self.kiln("simulate", "drop.yaml", *options).stdout
        self.assertTrue(self.kiln("merge", *shards).stdout == alone)


class MpiTest(ShardsTest):
    def test_mpirun(self):
        require_programs("mpirun")
        # With no other machine to reach, it needs no remote shell.
        mpirun = "mpirun -n 3 --allow-run-as-root --oversubscribe --mca plm isolated".split()
        mpirun += "--mca oob_tcp_if_include lo".split()
        subprocess.run(
            [*mpirun, *AUTOMATIC],
            cwd=self.folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, check=True, timeout=300,
        )
        self.assert_shards_are_one_run(3)


class SlurmTest(ShardsTest):
    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory(prefix="kiln-slurm-"))
        cls.slurm = cls.enterClassContext(Slurm(Path(folder)))
        cls.slurm.environment["KILN"] = str(KILN)
        cls.slurm.start()

    def submit(self, array, shards, *options):
        sbatch = ("sbatch", "--parsable", f"--array={array}", "--output=log-%a")
        script = (ROOT / "scripts/dataset.sbatch", shards, "drop.yaml", "shards", *options)
        return self.slurm.run(*sbatch, *script, cwd=self.folder)

    def test_srun(self):
        self.slurm.run("srun", "--ntasks=3", *AUTOMATIC, cwd=self.folder)
        self.assert_shards_are_one_run(3)

    def test_an_array_of_which_a_part_is_submitted_later(self):
        self.submit("0,2", 3)
        self.slurm.wait_for_jobs()
        self.refused("merge", "shards/0.h5", "shards/2.h5", "-o", "all.h5", saying="missing")
        self.submit("1-2", 3)
        self.slurm.wait_for_jobs()
        self.assertIn("complete already", (self.folder / "log-2").read_text())
        self.assert_shards_are_one_run(3)

    def test_a_job_near_its_time_limit_requeues_itself_and_resumes(self):
        # The launcher pauses kiln as soon as it has work to save, so the test sets the pace.
        launcher = self.write("paused", f"""#!/bin/bash
            if [[ -z $SLURM_RESTART_COUNT ]]; then (
              until [[ $(find shards -size +300k) ]]; do sleep 0.01; done
              kill -{signal.SIGSTOP.value} $$ && touch is-paused
            ) & fi
            exec "{KILN}" "$@"\n""")
        launcher.chmod(0o755)
        self.slurm.environment["KILN"] = str(launcher)
        self.addCleanup(self.slurm.environment.update, KILN=str(KILN))
        long = ("--set", "episodes=2", "--set", "steps=40000", "--set", "record.every=40")
        long += ("--set", "record.checkpoint_every=0", "--set", "solver.sleep=false")
        task = self.submit("0", 1, *long) + "_0"
        wait_until((self.folder / "is-paused").exists, "kiln has begun")
        self.slurm.run("scancel", "--batch", "--signal=USR1", task)
        wait_until(lambda: self.slurm.states() == ["PENDING"], "the job is requeued")
        self.slurm.run("scontrol", "update", f"JobId={task}", "StartTime=now+1")
        self.slurm.wait_for_jobs()
        log = (self.folder / "log-0").read_text()
        self.assertRegex(log, r"stopped: (.|\n)*resuming with 0 episodes finished, and 2 from")
        self.assert_shards_are_one_run(1, *long)
