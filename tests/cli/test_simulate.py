"""What simulate records, how episodes end, and shards."""

import os
import re
import subprocess
import sys

import h5py
import numpy as np
from harness import ROOT, KilnTest
from run_scenes import DROP, EVERY_SYSTEM, edited


class SimulateTest(KilnTest):
    def setUp(self):
        super().setUp()
        self.write("drop.yaml", DROP)

    def simulate(self, *arguments, output="run.h5", **more):
        return self.report("simulate", "drop.yaml", "-o", output, *arguments, **more)

    def opened(self, name="run.h5"):
        return self.enterContext(h5py.File(self.folder / name))

    def test_the_layout_is_the_documented_one(self):
        report = self.simulate("--seed", 9)
        run = self.opened()
        self.assertEqual(run.attrs["format"], "kiln.recording")
        self.assertEqual((run.attrs["seed"], run.attrs["complete"]), (9, 1))
        self.assertEqual(list(run["episodes/offset"]), list(range(0, 306, 61)))
        self.assertEqual(list(run["episodes/status"].asstr()), ["truncated"] * 5)
        self.assertEqual(list(run["bodies/name"].asstr()), ["ground", "ball", "crate"])
        self.assertEqual(run["bodies/inertia"].shape, (5, 3, 3, 3))
        self.assertEqual(run["bodies/position"].attrs["units"], "m")
        self.assertEqual(run["bodies/orientation"].attrs["order"], "xyzw")
        heights = run["episodes/samples/bodies.ball.position.z"][:]
        np.testing.assert_allclose(run["bodies/position"][::61, 1, 2], heights)
        self.assertEqual(run["contacts/offset"][-1], len(run["contacts/impulse"]))
        self.assertEqual((report["episodes"], report["steps"], report["backend"]), (5, 300, "cpu"))
        self.assertEqual(set(report["seconds"]), {"setup", "step", "copy", "write", "stages"})
        stages = report["seconds"]["stages"]
        self.assertLess({"broad_phase", "narrow_phase", "islands", "solve"}, set(stages))
        self.assertGreater(stages["solve"], 0)
        self.assertEqual(self.report("inspect", "run.h5", "--verify")["hash"], report["hash"])
        self.assertEqual({path.name for path in self.folder.glob("*run.h5*")}, {"run.h5"})

    def test_how_it_runs_changes_no_byte(self):
        self.simulate()
        for options in (
            "--threads 1 --envs 1", "--threads 7", "--envs 3 --lanes 1", "--backend check"
        ):
            self.simulate(*options.split(), output="other.h5")
            same = (self.folder / "other.h5").read_bytes() == (self.folder / "run.h5").read_bytes()
            self.assertTrue(same, options)

    def test_record_chooses_bodies_channels_and_stride(self):
        self.simulate()
        record = """record={every: 25, bodies: [ball], channels: [position, contacts],
            compression: true}"""
        self.simulate("--set", record, output="few.h5")
        whole, few = self.opened(), self.opened("few.h5")
        self.assertEqual(list(few["frames/step"][:5]), [0, 25, 50, 60, 0])
        self.assertEqual(set(few["bodies"]), {"name", "position"})
        self.assertEqual(few["bodies/position"].compression, "gzip")
        np.testing.assert_array_equal(few["bodies/position"][2, 0], whole["bodies/position"][50, 1])
        of_ball = (whole["contacts/bodies"][:] == 1).any(axis=1)
        np.testing.assert_array_equal(
            few["contacts/impulse"], whole["contacts/impulse"][:][of_ball]
        )
        self.kiln("replay", "few.h5")

    def test_terminate_ends_an_episode_at_the_first_step_that_meets_it(self):
        self.simulate("--set", "terminate={low: {value: bodies.ball.position.z, below: 0.3}}")
        run = self.opened()
        self.assertEqual(list(run["episodes/reason"].asstr()), ["low"] * 5)
        heights, ends = run["bodies/position"][:, 1, 2], run["episodes/offset"][1:]
        self.assertTrue((heights[ends - 1] < 0.3).all() and (heights[ends - 2] >= 0.3).all())

    def test_a_failed_expectation_exits_1_and_keeps_the_recording(self):
        expect = """expect={rests: {value: bodies.ball.position.z, below: 0.11},
            high: {value: bodies.ball.position.z, above: 0.3, when: always},
            shallow: {value: max_penetration, below: 0.05, when: always}}"""
        report = self.simulate("--set", expect, code=1)
        self.assertEqual([entry["passed"] for entry in report["expect"]], [True, False, True])
        self.assertEqual(report["expect"][1]["failed_episodes"], 5)
        self.kiln("replay", "run.h5")

    def test_invalid_episodes_exit_3_unless_allowed(self):
        wild = ("--set", "bodies.ball.velocity.x={choice: [1, 1e30]}", "--set", "episodes=12")
        invalid = self.simulate(*wild, code=3)["status"]["invalid"]
        run = self.opened()
        drawn = run["episodes/samples/bodies.ball.velocity.x"][:] == 1
        self.assertTrue(0 < invalid == drawn.sum() < 12)
        np.testing.assert_array_equal(run["episodes/status"].asstr()[:] == "invalid", drawn)
        self.assertIn("ball", run["episodes/reason"].asstr()[:][drawn][0])
        self.simulate(*wild, "--max-invalid", invalid)

    def test_bad_names_are_refused_before_anything_is_written(self):
        old = self.write("run.h5", "old")
        self.write("bad.yaml", DROP + "expect:\n  low: {value: bodies.bal.position.z, below: 1}\n")
        result = self.refused("simulate", "bad.yaml", "-o", old, saying="did you mean 'ball'")
        self.assertIn("bad.yaml:11", result.stderr)
        for key in ("record.bodies=[crat]", "record.channels=[bodies/positon]"):
            self.refused("simulate", "drop.yaml", "--set", key, "-o", old, saying="did you mean")
        self.refused("simulate", "drop.yaml", "-o", "drop.yaml", saying="replace an input")
        self.assertEqual([path.read_text() for path in self.folder.glob("run.h5*")], ["old"])

    def test_shards_merge_to_the_file_of_one_run(self):
        whole = self.kiln("simulate", "drop.yaml").stdout
        for count in (3, 7):
            for index in range(count):
                self.simulate("--shard", f"{index}/{count}", output="s{shard}.h5")
            shards = [f"s{index}.h5" for index in reversed(range(count))]
            self.assertTrue(self.kiln("merge", *shards).stdout == whole)

    def test_merge_names_what_is_wrong(self):
        for index in range(3):
            self.simulate("--shard", f"{index}/3", output="s{shard}.h5")
        self.simulate("--shard", "1/3", "--seed", 5, output="seed.h5")
        with edited(self.folder / "s1.h5", "old.h5") as run:
            run.attrs["physics_revision"] = 0
        with edited(self.folder / "s1.h5", "cut.h5") as run:
            run.attrs["complete"] = 0
        for middle, saying in {
            "": "episodes 1 to 2",
            "s1.h5 s1.h5": "repeats",
            "seed.h5": "seed differs",
            "old.h5": "physics revision",
            "cut.h5": "unfinished shards: cut.h5",
        }.items():
            self.refused("merge", "s0.h5", *middle.split(), "s2.h5", "-o", "all.h5", saying=saying)
        self.assertFalse((self.folder / "all.h5").exists())

    def test_shard_auto_reads_each_launcher(self):
        clean = {
            key: value for key, value in os.environ.items() if not key.startswith(("SLURM", "OMPI"))
        }
        self.refused(
            "simulate", "drop.yaml", "--shard", "auto", "-o", "x.h5", saying="I/N", env=clean
        )
        self.refused("simulate", "drop.yaml", "--shard", "3/3", "-o", "x.h5", saying="from 0")
        for variables in (
            "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=3 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1",
            "PMI_RANK=1 PMI_SIZE=3",
            "SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=3",
            "SLURM_ARRAY_TASK_ID=5 SLURM_ARRAY_TASK_COUNT=3 "
            "SLURM_ARRAY_TASK_MIN=2 SLURM_ARRAY_TASK_STEP=3",
        ):
            env = clean | dict(pair.split("=") for pair in variables.split())
            self.assertEqual(
                self.simulate("--shard", "auto", output="s{shard}.h5", env=env)["episodes"], 2
            )
            self.assertEqual(self.report("inspect", "s1.h5")["first_episode"], 1)

    def test_the_documented_reader_runs(self):
        self.write("scene.yaml", EVERY_SYSTEM)
        self.kiln("simulate", "scene.yaml", "-o", "run.h5")
        code = re.search(r"```python\n(.*?)```", (ROOT / "docs/formats.md").read_text(), re.DOTALL)
        output = subprocess.check_output(
            [sys.executable, "-c", code[1]], cwd=self.folder, text=True
        )
        self.assertIn("(24, 3)", output)
        self.assertIn("ground", output)


class ExampleScenesTest(KilnTest):
    def test_each_meets_its_expectations_replays_and_repeats(self):
        scenes = sorted((ROOT / "configs").glob("*.yaml"))
        self.assertTrue(scenes)
        for scene in scenes:
            with self.subTest(scene.name):
                self.kiln("simulate", scene, "-o", "golden.h5")
                self.kiln("replay", "golden.h5", "--threads", 3)
                again = self.kiln("simulate", scene, "--threads", 1).stdout
                self.kiln("diff", "-", "golden.h5", stdin=again)
