"""kiln's kernels give the CPU's bits on the emulated GPU, and these runs reach all of them."""

import json
import re
import unittest
from pathlib import Path

from emulated import needs_cuda, run

SCENES = Path(__file__).resolve().parent / "scenes"
TGS = "solver={type: tgs}"

# Whole, these would take minutes. The CPU gives their hashes.
SHORTENED = {
    "shapes": ["episodes=1", "steps=50"],
    "shatter": ["episodes=1", "steps=45"],
    "collapse": ["episodes=1"],
    "heap": ["episodes=1", "steps=16"],
    "robots": ["episodes=1", "steps=40"],
}
# Each scene of scenes/ also runs as it is.
VARIANTS = [
    ("bounces", "assets={stone: {shape: {type: box, size: 0.2}, fracture: {chunks: 2}}}"),
    ("rubble", TGS),
    ("sensed_robot", TGS),
    ("sensed_robot", "--direct"),
    ("sensed_robot", TGS, "--direct"),
]

UNREACHED = {
    # CUB only asks for its attributes.
    "EmptyKernel",
    # The forms for a world without fractured bodies, of stages that run only in one with them.
    "begin_propagation_round",
    "empty_contact_list",
    "expire_island",
    "find_cuts_for_collider",
    "find_kinematic_blow",
    "load_island_by_contacts",
    "mark_nodes_if_refitted",
    "note_blow",
    "note_moving_part",
    "reserve_contact_list",
    "reset_impact",
}
# In each, a thread reads a value that another writes, and then does not use it.
KNOWN_RACES = {
    "choose_pair",  # The edge of a later part of a pair, which its first part's thread sets.
    "ProjectEdges",  # The nodes of the lanes that pad a block.
}

RECORDED = """
episodes: 5
steps: 12
record: {contacts: true}
bodies:
  ground: {type: static, shape: plane}
  die: {shape: {type: box, size: 0.2}, orientation: random, position: [0, 0, 0.2]}
actions:
  shove: {input: bodies.die.local_force, normal: [0, 8]}
"""


def stage_name(kernel):
    """`stride_over_items<View, BoundKernel<&tgs::fill_rows> >` becomes `fill_rows`."""
    inner = re.sub(r"^\w+<\w*View, (BoundKernel<)?[&(]*", "", re.sub(r"\w+::", "", kernel))
    return re.match(r"(on_active_\w+<&\(?)?\w+", inner)[0].replace("<&", " ").replace("(", "")


@needs_cuda
class Scenes(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        def hashes(*arguments, text=""):
            return run("emulated_scene_hashes", *arguments, text=text, races="report")

        cls.golden = {
            name: hashes(name, *SHORTENED.get(name, [])) for name in hashes().output.split()
        }
        own = [(path.stem,) for path in sorted(SCENES.glob("*.yaml"))] + VARIANTS
        cls.own = {
            (name, *options): hashes("-", *options, text=(SCENES / f"{name}.yaml").read_text())
            for name, *options in own
        }
        cls.command = run_command("--backend", "cuda", "--envs", 3)
        runs = [*cls.golden.values(), *cls.own.values(), cls.command]
        cls.kernels = [kernel for done in runs for kernel in done.report.get("kernels", [])]

    def assert_expected_hashes(self, runs):
        for name, done in runs.items():
            with self.subTest(name):
                self.assertEqual(done.status, 0, done.errors)
                hashes = json.loads(done.output)
                self.assertEqual(hashes["hash"], hashes["expected"])

    def test_the_golden_scenes(self):
        self.assertLess(set(SHORTENED), set(self.golden))
        self.assert_expected_hashes(self.golden)

    def test_the_scenes_for_the_other_kernels(self):
        self.assert_expected_hashes(self.own)

    def test_the_command_with_actions_and_a_recording(self):
        self.assertEqual(self.command.status, 0, self.command.errors)
        on_gpu, on_cpu = map(json.loads, (self.command.output, run_command().output))
        self.assertEqual((on_gpu["backend"], on_cpu["backend"]), ("cuda", "cpu"))
        self.assertEqual(on_gpu["hash"], on_cpu["hash"])
        self.assertGreater(self.command.report["graph_launches"], 12)

    def test_a_card_that_is_too_small_is_an_error_of_the_machine(self):
        done = run_command("--backend", "cuda", memory=1000)
        self.assertEqual(done.status, 4, done.errors)
        self.assertIn("memory", done.errors)

    def test_auto_takes_the_cpu_for_a_long_run_that_does_not_fit_the_card(self):
        long_run = ("--set", "episodes=1000000", "--set", "steps=1000", "--threads", 1)
        done = run_command("--dry-run", *long_run, memory=1000)
        self.assertEqual(done.status, 0, done.errors)
        report = json.loads(done.output)
        self.assertEqual((report["backend"], list(report["trial"])), ("cpu", ["cpu_seconds"]))

    def test_every_kernel_is_launched(self):
        launched = {kernel["name"] for kernel in self.kernels if kernel["launches"]}
        self.assertGreater(len(launched), 300)
        unreached = {kernel["name"] for kernel in self.kernels} - launched
        self.assertEqual({stage_name(name) for name in unreached}, UNREACHED)

    def test_no_kernel_has_a_race_that_is_not_known(self):
        races = {stage_name(k["name"]): k["first_race"] for k in self.kernels if k["races"]}
        self.assertEqual({k: race for k, race in races.items() if k not in KNOWN_RACES}, {})


def run_command(*options, **settings):
    arguments = ("simulate", "-o", "run.h5", "--report", "-", *options)
    return run("kiln_emulated", *arguments, text=RECORDED, **settings)
