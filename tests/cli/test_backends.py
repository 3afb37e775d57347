"""--backend, and kiln selftest. All but `Gpu` hide the GPUs, and so hold on any machine."""

import os

from harness import ROOT, KilnTest

NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
REASON = "built without CUDA|no NVIDIA driver|finds no GPU|driver runs CUDA"
BALLS = """
steps: 2
episodes: 1024
record: {every: 0, contacts: true}
bodies:
  ball: {shape: {type: sphere, radius: 0.1}, repeat: {count: [4, 4, 1], step: [1, 1, 0]}}
"""


class Backends(KilnTest):
    def test_cuda_exits_4_with_the_reason_and_auto_takes_the_cpu(self):
        scene = self.write("balls.yaml", BALLS)
        done = self.kiln("simulate", scene, "-o", "a.h5", "--backend", "cuda", env=NO_GPU, code=4)
        self.assertRegex(done.stderr, REASON)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["balls.yaml"])
        report = self.report("simulate", scene, "-o", "a.h5", "--device", 0, env=NO_GPU)
        self.assertEqual((report["backend"], report["warnings"]), ("cpu", []))
        self.kiln("replay", "a.h5", "--backend", "cuda", env=NO_GPU, code=4)
        self.refused("simulate", scene, "-o", "a.h5", "--device=-1", saying="--device")

    def test_check_gives_the_same_hash_on_every_example(self):
        examples = sorted((ROOT / "configs").glob("*.yaml"))
        self.assertTrue(examples)
        for path in examples:
            with self.subTest(path.name):
                run = ("simulate", path, "-o", "a.h5", "--backend")
                checked = self.report(*run, "check")
                self.assertEqual(checked["hash"], self.report(*run, "cpu")["hash"])

    def test_check_gives_the_same_hash_with_a_thousand_envs_in_one_world(self):
        run = ("simulate", ROOT / "configs" / "bench" / "batch.yaml", "-o", "a.h5")
        run += ("--set", "episodes=1100", "--set", "steps=3")
        checked = self.report(*run, "--backend", "check", "--envs", 1000)
        self.assertEqual((checked["backend"], checked["envs"]), ("check", 1000))
        self.assertEqual(checked["hash"], self.report(*run, "--backend", "cpu")["hash"])

    def test_a_large_recording_has_the_same_bytes_on_any_threads_and_envs(self):
        run = ("simulate", ROOT / "configs" / "bench" / "batch.yaml", "--backend", "cpu")
        run += ("--set", "episodes=60", "--set", "solver.type=tgs", "--set", "record.contacts=true")
        for sets in ((), ("--set", "record.compression=true")):
            self.kiln(*run, *sets, "-o", "a.h5", "--threads", 1)
            self.kiln(*run, *sets, "-o", "b.h5", "--threads", 3, "--envs", 60)
            first, second = ((self.folder / name).read_bytes() for name in ("a.h5", "b.h5"))
            self.assertGreater(len(first), 8 << 20)
            self.assertTrue(first == second)


class Selftest(KilnTest):
    def test_runs_every_scene_on_the_backends_that_are_here(self):
        report = self.report("selftest", env=NO_GPU)
        self.assertTrue(report["passed"])
        self.assertEqual({run["backend"] for run in report["runs"]}, {"cpu", "check"})
        for run in report["runs"]:
            self.assertEqual(run["hash"], run["known_hash"])
            self.assertGreater(run["steps_per_second"], 0)
        self.assertRegex(report["warnings"][0], REASON)

    def test_a_benchmark_gives_the_hash_of_the_command_on_each_thread_count(self):
        run = ("selftest", "--backend", "cpu", "--threads", 3, "--bench-only", "cloth_xpbd")
        timed = self.report(*run)["benchmarks"]
        self.assertEqual([entry["threads"] for entry in timed], [3, 2, 1])
        scene = ROOT / "configs" / "bench" / "cloth.yaml"
        alone = self.report("simulate", scene, "--set", "cloths.sheet.method=xpbd", "-o", "a.h5")
        self.assertEqual({entry["hash"] for entry in timed}, {alone["hash"]})
        self.assertEqual(self.report(*run, "--bench-seconds", 0)["benchmarks"], [])
        self.refused("selftest", "--bench-only", "quadruped", saying="quadrupeds")

    def test_asking_for_a_gpu_that_is_not_here_exits_4(self):
        done = self.kiln("selftest", "--backend", "cuda", env=NO_GPU, code=4)
        self.assertRegex(done.stderr, REASON)


class Gpu(KilnTest):
    def setUp(self):
        super().setUp()
        scene = ROOT / "configs" / "projectile.yaml"
        done = self.kiln("simulate", scene, "-o", "a.h5", "--backend", "cuda", code=(0, 4))
        if done.code == 4:
            self.assertRegex(done.stderr, REASON)
            self.skipTest("this machine has no GPU")

    def test_gives_the_known_hashes(self):
        self.assertTrue(self.report("selftest", "--backend", "cuda")["passed"])

    def test_gives_the_hash_of_the_cpu_on_every_example(self):
        for path in sorted((ROOT / "configs").glob("*.yaml")):
            with self.subTest(path.name):
                run = ("simulate", path, "-o", "a.h5", "--backend")
                on_gpu = self.report(*run, "cuda")
                self.assertEqual(on_gpu["hash"], self.report(*run, "cpu")["hash"])
