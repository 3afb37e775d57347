"""Many episodes: isolation, drawn assets, progress and --dry-run. KILN_ASSETS sets the assets."""

import json
import os
import pty
import runpy
import signal
import subprocess
import time

import h5py
import numpy as np
from harness import KILN, ROOT, KilnTest
from mesh_samples import CASES
from run_scenes import DROP


class DatasetTest(KilnTest):
    def setUp(self):
        super().setUp()
        self.write("drop.yaml", DROP)

    def test_episode_5_is_the_same_alone_as_among_4096(self):
        dice = ("simulate", ROOT / "configs/dice.yaml", "--set", "episodes=4096")
        dice += ("--set", "steps=40", "--set", "record.every=20", "--set", "record.contacts=true")
        self.assertEqual(self.report(*dice, "--envs", 4096, "-o", "all.h5")["envs"], 4096)
        self.kiln(*dice, "--shard", "5/4096", "-o", "five.h5")
        self.kiln("diff", "five.h5", "all.h5", "--episode", 5)
        with h5py.File(self.folder / "five.h5") as five:
            self.assertEqual(list(five["episodes/episode"]), [5])
            self.assertGreater(len(five["contacts/step"]), 0)

    def make_assets(self, count):
        """Returns how many chunks each has."""
        (self.folder / "broken").mkdir()
        cube = self.kiln("cook", CASES / "cube.obj", "--fit", 0.4, "--center").stdout
        options = [f"--chunks {2 + i % 5} --seed {i} -o broken/{i:04}.h5" for i in range(count)]
        reports = [self.report("fracture", *each.split(), stdin=cube) for each in options]
        return np.array([report["chunks"] for report in reports])

    def test_drawn_assets_read_back_as_padded_arrays(self):
        count = int(os.environ.get("KILN_ASSETS", "6"))
        chunks = self.make_assets(count)
        rubble = ("simulate", ROOT / "configs/rubble.yaml", "--asset", "subject=broken/*.h5")
        self.kiln(*rubble, "--set", f"episodes={3 * count}", "-o", "run.h5")
        with h5py.File(self.folder / "run.h5") as run:
            drawn = run["episodes/samples/bodies.subject.asset"][:]
            lengths = np.diff(run["episodes/offset"])
            last_positions = run["bodies/position"][:][run["episodes/offset"][1:] - 1]
        self.assertGreater(len(set(drawn)), 0.8 * count)
        self.assertGreater(len(set(lengths)), 1)

        padded_batches = runpy.run_path(ROOT / "examples/padded_batches.py")["padded_batches"]
        batches = list(padded_batches(self.folder / "run.h5", 8))
        self.assertEqual([e for batch in batches for e in batch["episode"]], [*range(3 * count)])
        for batch in batches:
            episodes, state, mask = batch["episode"], batch["state"], batch["mask"]
            self.assertEqual(state.shape[1:], (lengths[episodes].max(), 1 + chunks.max(), 13))
            np.testing.assert_array_equal(mask[:, :, 0].sum(1), lengths[episodes])
            np.testing.assert_array_equal(mask[:, 0].sum(1), 1 + chunks[drawn[episodes]])
            np.testing.assert_allclose(np.linalg.norm(state[..., 3:7], axis=-1), mask, atol=1e-5)
            ends = state[np.arange(len(episodes)), lengths[episodes] - 1, 1, :3]
            np.testing.assert_allclose(ends, last_positions[episodes, 1], atol=1e-6)

        for path in self.folder.glob("broken/*"):
            path.unlink()
        self.kiln("replay", "run.h5", "--episode", 2 * count)

    def start_long_run(self, stderr, terminal):
        """Returns once kiln is stepping."""
        command = [KILN, "simulate", "drop.yaml", "--set", "steps=1000000000", "--threads", "1"]
        command += ["--set", "record={every: 0, contacts: false}", "-o", "run.h5"]
        environment = os.environ | {"TERM": terminal}
        process = subprocess.Popen(command, cwd=self.folder, stderr=stderr, env=environment)
        self.enterContext(process)
        self.addCleanup(process.kill)
        while process.poll() is None and not (self.folder / "run.h5.part").exists():
            time.sleep(0.01)
        return process

    def test_a_terminal_shows_a_bar(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.start_long_run(theirs, "xterm")
        os.close(theirs)
        shown = b""
        while b"\x1b[K" not in shown:
            shown += os.read(ours, 1000)
        self.assertRegex(shown, rb"^\r\[\.{16}\] 0%, 0/5 episodes, \d+ steps/s, [\d:]+ left")

    def test_a_log_gets_plain_lines(self):
        process = self.start_long_run(subprocess.PIPE, "xterm")
        time.sleep(0.2)
        process.send_signal(signal.SIGSTOP)  # The first line is due after 5 s, busy or not.
        time.sleep(4.8)
        process.send_signal(signal.SIGCONT)
        line = process.stderr.readline()
        self.assertRegex(line, rb"^0%, 0/5 episodes, \d+ steps/s, [\d:]+ left\n$")

    def test_a_dry_run_foretells_the_size_and_writes_nothing(self):
        run = ("simulate", "drop.yaml", "--set", "episodes=40", "--set", "steps=200")
        old = self.write("run.h5", "old")
        report = json.loads(self.kiln(*run, "--dry-run", "--report", "-").stdout)
        self.assertIn("40 episodes would take", self.kiln(*run, "--dry-run", "-o", old).stderr)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"drop.yaml", "run.h5"})
        self.assertEqual(old.read_text(), "old")
        self.assertEqual(report["estimate"]["steps"], self.report(*run, "-o", old)["steps"])
        self.assertAlmostEqual(report["estimate"]["bytes"] / old.stat().st_size, 1, delta=0.3)
        self.refused(*run, "--dry-run", "--set", "record.bodies=[bal]", saying="did you mean")
        self.refused(*run, "--dry-run", "-o", "gone/run.h5", saying="its folder exists")

    def test_a_dry_run_of_a_vast_dataset_ends_and_warns_of_the_disk(self):
        vast = ("--set", "episodes=1000000000", "--set", "steps=100000", "--threads", 1)
        report = self.report("simulate", "drop.yaml", *vast, "--dry-run", "-o", "run.h5")
        self.assertEqual(report["estimate"]["steps"], 10**14)
        self.assertIn("free", report["warnings"][0])
