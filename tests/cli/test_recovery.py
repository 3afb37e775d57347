"""Nothing is lost to a kill, a signal or a full disk. KILN_KILLS sets the number of kills."""

import os
import random
import resource
import signal
import subprocess
import time

import h5py
from harness import KILN, KilnTest
from run_scenes import DROP

RUN = ("simulate", "drop.yaml", "--set", "episodes=24", "--set", "steps=300", "--envs", "3")


class RecoveryTest(KilnTest):
    def setUp(self):
        super().setUp()
        self.write("drop.yaml", DROP)
        self.journal = self.folder / "run.h5.part"

    def start(self, *arguments):
        process = subprocess.Popen([KILN, *arguments], cwd=self.folder, stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def journal_size(self):
        return self.journal.stat().st_size if self.journal.exists() else 0

    def fill_disk(self, size, command=(*RUN, "-o", "run.h5")):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        return self.kiln(*command, code=4, preexec_fn=limit)

    def fill_disk_during_an_episode(self):
        """One size may happen to fall between episodes."""
        for size in range(1_500_000, 1_700_000, 30_000):
            result = self.fill_disk(size)
            if self.report("inspect", self.journal)["status"]["unfinished"] > 0:
                return result
        return self.fail("every size fell between episodes")

    def test_a_run_killed_at_any_moment_resumes_to_the_same_file(self):
        started = time.monotonic()
        self.kiln(*RUN, "-o", "whole.h5")
        duration = time.monotonic() - started
        expected = (self.folder / "whole.h5").read_bytes()
        moments = random.Random(6)
        kills = 0
        while kills < int(os.environ.get("KILN_KILLS", "6")):
            (self.folder / "run.h5").unlink(missing_ok=True)
            for _ in range(moments.choice([1, 1, 2])):
                process = self.start(*RUN, "-o", "run.h5", "--resume")
                time.sleep(moments.uniform(0, duration))
                process.kill()
                if process.wait() == -signal.SIGKILL:
                    kills += 1
                else:
                    duration *= 0.95
            self.kiln(*RUN[:-2], "-o", "run.h5", "--resume", "--threads", moments.choice([1, 2]))
            self.assertTrue((self.folder / "run.h5").read_bytes() == expected, f"kill {kills}")
            self.assertFalse(self.journal.exists())

    def test_a_signal_stops_it_with_a_checkpoint_of_each_running_episode(self):
        endless = "simulate drop.yaml --set steps=1000000000 --set record.checkpoint_every=0"
        endless += " --envs 1 -o run.h5 --resume --report report.json"
        steps = 0
        for number in (signal.SIGTERM, signal.SIGINT):
            size = self.journal_size()
            previous = signal.signal(signal.SIGINT, signal.default_int_handler)
            process = self.start(*endless.split())
            signal.signal(signal.SIGINT, previous)
            while process.poll() is None and self.journal_size() < size + 400_000:
                time.sleep(0.01)
            process.send_signal(number)
            self.assertEqual(process.wait(timeout=60), 128 + number)
            report = self.report("inspect", self.journal, "--verify")
            self.assertGreater(report["steps"], steps)
            steps = report["steps"]
        self.assertIn('"checkpoints": 1', (self.folder / "report.json").read_text())
        self.assertFalse((self.folder / "run.h5").exists())

    def test_a_full_disk_exits_4_keeps_the_old_output_and_resumes(self):
        expected = self.report(*RUN, "-o", "whole.h5")["hash"]
        old = self.write("run.h5", "old")
        self.assertIn("--resume", self.fill_disk_during_an_episode().stderr)
        self.assertEqual(old.read_text(), "old")
        report = self.report(*RUN, "-o", "run.h5", "--resume")
        self.assertEqual(report["hash"], expected)
        self.assertGreater(report["resumed"]["episodes"], 0)
        self.assertGreater(report["resumed"]["checkpoints"], 0)

    def test_a_disk_that_fills_under_hdf5_leaves_nothing_behind(self):
        self.kiln(*RUN, "-o", "whole.h5")
        before = set(self.folder.iterdir())
        for size in (100, 500_000, (self.folder / "whole.h5").stat().st_size - 8):
            self.fill_disk(size, ("merge", "whole.h5", "-o", "copy.h5"))
        self.assertEqual(set(self.folder.iterdir()), before)

    def test_an_unfinished_run_can_be_saved_but_never_passes_for_whole(self):
        self.kiln(*RUN, "-o", "whole.h5")
        self.fill_disk_during_an_episode()
        self.assertFalse(self.report("inspect", self.journal)["complete"])
        self.refused("merge", self.journal, "-o", "saved.h5", saying="--partial")
        self.kiln("merge", self.journal, "--partial", "-o", "saved.h5")
        with h5py.File(self.folder / "saved.h5") as saved:
            self.assertFalse(saved.attrs["complete"])
            status = saved["episodes/status"].asstr()[:]
            finished = saved["episodes/episode"][:][status == "truncated"]
        self.kiln("diff", "saved.h5", "whole.h5", "--episode", finished[0])
        self.kiln("replay", "saved.h5", "--episode", finished[-1])
        self.refused("replay", "saved.h5", saying="unfinished")
        self.kiln("diff", "saved.h5", "whole.h5", code=1)
        self.kiln("diff", "saved.h5", "saved.h5", code=1)

    def test_resume_refuses_another_run_and_leaves_a_finished_one_alone(self):
        resume = (*RUN, "-o", "run.h5", "--resume")
        self.fill_disk(1_500_000)
        kept = self.journal.read_bytes()
        self.refused(*resume, "--seed", 2, saying="seed differs")
        self.refused(*resume, "--set", "gravity=[0, 0, -1]", saying="gravity")
        self.refused(*resume, "--shard", "0/2", saying="24 episodes")
        self.assertTrue(self.journal.read_bytes() == kept)

        expected = self.report(*resume)["hash"]
        written = (self.folder / "run.h5").stat()
        self.assertEqual(self.report(*resume)["hash"], expected)
        self.refused(*resume, "--seed", 2, saying="seed differs")
        self.assertEqual((self.folder / "run.h5").stat().st_mtime_ns, written.st_mtime_ns)
