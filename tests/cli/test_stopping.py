"""Signals, limits of the machine, and the end of a controller."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

from controlled_runs import CONTROLLED, answering
from harness import KILN, KilnTest
from mesh_samples import CASES
from run_scenes import DROP

# It leaves a child in its group, and an orphan in a session of its own.
LITTER = (
    "sleep 600 & echo $! > pids; (setsid sh -c 'echo $$ >> pids; exec sleep 600' &); "
    "until [ $(wc -l < pids) = 2 ]; do sleep 0.01; done; echo $$ >> pids; "
)


def is_alive(process_id):
    try:
        return ") Z " not in Path(f"/proc/{process_id}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


class StoppingTest(KilnTest):
    def start(self, *arguments):
        process = subprocess.Popen([KILN, *arguments], cwd=self.folder, stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def wait_until(self, condition):
        for _ in range(6000):
            if condition():
                return
            time.sleep(0.01)
        self.fail("it never happened")

    def test_a_schedulers_signals_save_a_checkpoint(self):
        self.write("drop.yaml", DROP)
        endless = "simulate drop.yaml --set steps=1000000000 --set record.checkpoint_every=0"
        for number in (signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU):
            journal = self.write(f"{number}.h5.part", "")
            process = self.start(*endless.split(), "--envs", "1", "-o", f"{number}.h5")
            self.wait_until(lambda: journal.stat().st_size > 400_000)
            process.send_signal(number)
            self.assertEqual(process.wait(timeout=60), 128 + number)
            size = journal.stat().st_size
            resumed = ("--envs", "1", "-o", f"{number}.h5", "--resume", "--report", "r.json")
            process = self.start(*endless.split(), *resumed)
            self.wait_until(lambda: journal.stat().st_size > size + 100_000)
            process.terminate()
            process.wait(timeout=60)
            self.assertIn('"checkpoints": 1', (self.folder / "r.json").read_text())

    def controller_processes(self):
        path = self.folder / "pids"
        return path.read_text().split() if path.exists() else []

    def test_nothing_of_a_controller_outlives_a_killed_kiln(self):
        self.write("a.yaml", CONTROLLED)
        for number in (signal.SIGKILL, signal.SIGTERM):
            (self.folder / "pids").unlink(missing_ok=True)
            process = self.start("simulate", "a.yaml", "--controller", LITTER + "wait", "-o", "a")
            self.wait_until(lambda: len(self.controller_processes()) == 3)
            self.assertTrue(all(map(is_alive, self.controller_processes())))
            process.send_signal(number)
            self.wait_until(lambda: not any(map(is_alive, self.controller_processes())))

    def test_nor_a_run_that_ends_well(self):
        self.write("a.yaml", CONTROLLED)
        option, command = answering("{'actions': {'push': 1}}")
        self.kiln("simulate", "a.yaml", option, LITTER + command, "-o", "a.h5")
        self.assertEqual(list(map(is_alive, self.controller_processes())), [False] * 3)

    def limited(self, *arguments, **limits):
        """Skips if kiln cannot even start so, as under a sanitizer."""

        def limit():
            for name, size in limits.items():
                resource.setrlimit(getattr(resource, name), (size, size))

        if subprocess.run([KILN, "--version"], preexec_fn=limit, capture_output=True).returncode:
            self.skipTest("kiln does not start within these limits")
        told = self.kiln(*arguments, code=4, preexec_fn=limit).stderr
        self.assertEqual([name for name in os.listdir(self.folder) if ".tmp" in name], [])
        return told

    def test_threads_that_cannot_start_exit_4_and_say_so(self):
        self.write("drop.yaml", DROP)
        run = ("simulate", "drop.yaml", "--set", "episodes=4000", "-o", "a.h5")
        told = self.limited(*run, "--threads", 1, RLIMIT_STACK=2**32, RLIMIT_AS=2**31)
        self.assertIn("cannot start a thread", told)
        told = self.limited(*run, "--threads", 500, RLIMIT_AS=2**29)
        self.assertRegex(told, "cannot start a thread|out of memory")

    def test_running_out_of_memory_exits_4_and_says_so(self):
        self.write("drop.yaml", DROP)
        many = ("--set", "episodes=4000000", "--envs", 4000000, "--threads", 1)
        told = self.limited("simulate", "drop.yaml", *many, "-o", "a.h5", RLIMIT_AS=2**29)
        self.assertIn("memory", told)

    def test_a_lack_of_memory_is_never_blamed_on_a_file(self):
        self.write("drop.yaml", DROP)
        self.kiln("simulate", "drop.yaml", "-o", "a.h5")
        for command in (("inspect", "a.h5", "--verify"), ("cook", CASES / "box_z_up.dae")):
            codes = set()
            for size in range(32 * 2**20, 2**27, 2**20):
                done = subprocess.run(
                    [KILN, *command, "--threads", "1"],
                    cwd=self.folder,
                    capture_output=True,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size)),
                )
                self.assertNotIn(b"damaged", done.stderr)
                codes.add(done.returncode)
                if done.returncode == 0:
                    break
            if 0 not in codes:
                self.skipTest("kiln does not start within these limits")
            self.assertIn(4, codes)
            self.assertFalse(codes & {1, 2})
