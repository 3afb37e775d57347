"""replay, diff and inspect --verify as a regression gate."""

import os
import random
import re
import subprocess
import unittest
from xml.etree import ElementTree

import h5py
import numpy as np
from harness import KILN, ROOT, SAMPLE_ASSET, KilnTest
from run_scenes import DROP, EVERY_SYSTEM, edited, flip_last_bit, flip_on_disk


class GateTest(KilnTest):
    def setUp(self):
        super().setUp()
        self.write("drop.yaml", DROP)
        self.kiln("simulate", "drop.yaml", "-o", "run.h5")
        self.golden = self.folder / "run.h5"

    def first(self, *arguments):
        found = self.report(*arguments, code=1)["first_difference"]
        return found["episode"], found["step"], found["channel"], found["name"]

    def changed(self, *options):
        self.kiln("simulate", "drop.yaml", "-o", "new.h5", *options)

    def test_one_bit_of_one_float_is_found_and_named(self):
        index = (2 * 61 + 17, 2, 1)
        for channel in ("bodies/position", "bodies/orientation", "bodies/velocity"):
            with edited(self.golden, "edited.h5") as run:
                flip_last_bit(run[channel], index)
            flip_on_disk(self.golden, "rotten.h5", channel, index)
            for name in ("edited.h5", "rotten.h5"):
                self.assertEqual(self.first("diff", "run.h5", name), (2, 17, channel, "crate"))
                self.assertEqual(self.first("replay", name), (2, 17, channel, "crate"))
                self.assertIn("step 17", self.kiln("inspect", name, "--verify", code=1).stderr)
            self.kiln("replay", "edited.h5", "--tolerance", 1e-6)
        self.refused("merge", "rotten.h5", "-o", "copy.h5", saying="checksum")

    def test_contacts_masses_and_hashes_are_compared_too(self):
        with edited(self.golden, "contact.h5") as run:
            flip_last_bit(run["contacts/impulse"], (0, 2))
            step = run["contacts/step"][0]
        with edited(self.golden, "mass.h5") as run:
            flip_last_bit(run["bodies/mass"], (3, 1))
        with edited(self.golden, "hash.h5") as run:
            flip_last_bit(run["frames/hash"], (5,))
        found = self.first("replay", "contact.h5")
        self.assertEqual(found[:3], (0, step, "contacts/impulse"))
        self.assertEqual(set(found[3].split(", ")), {"ground", "crate"})
        self.assertEqual(self.first("replay", "mass.h5"), (3, 0, "bodies/mass", "ball"))
        self.assertEqual(self.first("replay", "hash.h5"), (0, 5, "frames/hash", ""))

    def test_tolerances_are_absolute_and_by_channel(self):
        with edited(self.golden, "new.h5") as run:
            run["bodies/orientation"][...] = -run["bodies/orientation"][...]
            run["bodies/orientation"][0, 1] = [np.sin(0.01), 0, 0, np.cos(0.01)]
            run["bodies/velocity"][9, 1, 0] += 0.5
            run["bodies/asleep"][5, 1] = 1
        pair = ("diff", "run.h5", "new.h5", "--tolerance")
        self.assertEqual(self.first(*pair, 0.019), (0, 0, "bodies/orientation", "ball"))
        self.assertEqual(self.first(*pair, 0.021), (0, 9, "bodies/velocity", "ball"))
        report = self.report(*pair, 0.021, "--tolerance", "velocity=0.6")
        self.assertAlmostEqual(report["largest_difference"]["difference"], 0.5, places=6)
        self.kiln(*pair, "bodies/orientation=0.021,velocity=ignore")
        self.refused(*pair, "bodies/velocty=1", saying="did you mean")
        self.refused(*pair, "-1", saying="--tolerance")

    def test_a_contact_that_one_run_lacks_counts_as_its_impulse(self):
        with edited(self.golden, "a.h5") as run:
            run["contacts/impulse"][0] = [0, 0, 0.001]
        with edited(self.folder / "a.h5", "b.h5") as run:
            run["contacts/bodies"][0] = [1, 2]
        self.kiln("diff", "a.h5", "b.h5", "--tolerance", 0.002)
        self.assertEqual(
            self.first("diff", "a.h5", "b.h5", "--tolerance", 0.0005)[2], "contacts/impulse"
        )

    def test_a_recording_that_starts_at_a_checkpoint_does_not_replay(self):
        self.changed("--set", "record.checkpoint_every=10")
        self.kiln("replay", "new.h5", "--from", 10, "-o", "tail.h5")
        self.refused("replay", "tail.h5", saying="starts at step 11")
        self.refused("replay", "tail.h5", "--episode", 0, saying="starts at step 11")

    def test_it_says_how_a_difference_grows_and_where_it_came_from(self):
        self.changed("--set", "gravity=[0, 0, -9.8]")
        report = self.report("diff", "run.h5", "new.h5", code=1)
        self.assertEqual([key for key, differs in report["differs"].items() if differs], ["scene"])
        self.assertEqual(report["first_difference"]["step"], 1)
        self.assertEqual([point["step"] for point in report["growth"]], [1, 2, 4, 8, 16, 32, 60])
        falling = report["growth"][3]["channels"]["bodies/position"]
        self.assertAlmostEqual(falling, 0.5 * 0.01 * (8 / 60) ** 2, delta=0.1 * falling)
        self.changed("--seed", 3)
        report = self.report("diff", "run.h5", "new.h5", code=1)
        self.assertEqual([key for key, differs in report["differs"].items() if differs], ["seed"])

    def test_runs_of_other_shapes_differ(self):
        self.changed("--set", "steps=61")
        self.assertEqual(self.first("diff", "run.h5", "new.h5"), (0, 61, "frames/step", ""))
        self.assertEqual(self.first("diff", "new.h5", "run.h5"), (0, 61, "frames/step", ""))
        self.changed("--set", "episodes=4")
        self.assertEqual(self.first("diff", "run.h5", "new.h5"), (4, 0, "episodes/episode", ""))
        self.kiln("diff", "run.h5", "new.h5", "--episode", 3)
        self.changed("--set", "record.bodies=[crate, ground]")
        self.assertEqual(self.first("diff", "run.h5", "new.h5"), (0, 0, "bodies/name", "ball"))

    def test_a_changed_mesh_is_named(self):
        self.write("scene.yaml", EVERY_SYSTEM)
        self.kiln("simulate", "scene.yaml", "-o", "a.h5")
        self.kiln("simulate", "scene.yaml", "--set", "assets.slab.fracture.seed=8", "-o", "b.h5")
        self.assertIn("asset 'slab' differs", self.kiln("diff", "a.h5", "b.h5", code=1).stderr)

    def test_an_asset_under_another_name_is_the_same_asset(self):
        self.write("scene.yaml", EVERY_SYSTEM)
        asset = SAMPLE_ASSET
        self.kiln("simulate", "scene.yaml", "--asset", f"slab={asset}", "-o", "a.h5")
        self.kiln(
            "simulate", "scene.yaml", "--asset", "slab=-", "-o", "b.h5", stdin=asset.read_bytes()
        )
        self.assertFalse(any(self.report("diff", "a.h5", "b.h5")["differs"].values()))

    def test_another_revision_is_explained_and_its_checkpoints_refused(self):
        with edited(self.golden, "old.h5") as run:
            run.attrs["physics_revision"] = 0
            run["bodies/position"][30, 1, 0] += 1
        self.assertIn("physics revision differs: 0", self.kiln("replay", "old.h5", code=1).stderr)
        self.refused("replay", "old.h5", "--from", 25, saying="physics revision")

    def test_every_checkpoint_gives_the_bits_of_the_unbroken_run(self):
        scene = self.write("scene.yaml", EVERY_SYSTEM)
        self.kiln("simulate", scene, "-o", "all.h5")
        scene.unlink()
        for step in range(15, 90, 15):
            report = self.report("replay", "all.h5", "--from", step)
            self.assertEqual((report["frames"], report["warnings"]), (23 - step // 4, []))
        self.kiln("replay", "all.h5", "--from", 45, "--backend", "check")
        self.assertIn("starts at step 45", self.kiln("replay", "all.h5", "--from", 50).stderr)
        self.refused("replay", "all.h5", "--from", 10, saying="first is at step 15")
        self.refused("replay", "all.h5", "--from", 91, saying="ends at step 90")

    def test_one_episode_is_recorded_again_in_full(self):
        self.changed(
            "--set", "record={every: 0, contacts: false, bodies: [ball], checkpoint_every: 25}"
        )
        self.kiln("replay", "new.h5", "--episode", 3, "-o", "three.h5")
        self.kiln("diff", "three.h5", "run.h5", "--episode", 3)
        self.kiln("replay", "three.h5")
        self.kiln(
            *"replay new.h5 --episode 3 --from 50 -o end.h5 --set record.every=5".split()
        )
        with h5py.File(self.folder / "end.h5") as end, h5py.File(self.golden) as run:
            self.assertEqual((list(end["frames/step"]), end.attrs["complete"]), ([55, 60], 0))
            np.testing.assert_array_equal(
                end["bodies/position"][-1], run["bodies/position"][4 * 61 - 1]
            )
        self.refused("replay", "new.h5", "--episode", 5, saying="0 to 4")

    def test_junit_has_a_case_for_each_file(self):
        with edited(self.golden, 'a<&">.h5') as run:
            run["bodies/position"][3, 1, 0] += 1
        self.kiln("replay", "run.h5", 'a<&">.h5', "--junit", "out.xml", code=1)
        report = self.report(
            "replay", "gone\x01.h5", "run.h5", 'a<&">.h5', "--junit", "out.xml", code=2
        )
        self.assertEqual([run["equal"] for run in report["runs"]], [False, True, False])
        cases = ElementTree.parse(self.folder / "out.xml").findall(".//testcase")
        self.assertEqual([case[0].tag for case in cases], ["error", "system-out", "failure"])
        self.assertEqual(cases[2].get("name"), 'a<&">.h5')
        self.assertIn("step 3", cases[2][0].get("message"))
        self.kiln("diff", "run.h5", "run.h5", "--junit", "out.xml")
        self.assertEqual(ElementTree.parse(self.folder / "out.xml").getroot().get("failures"), "0")

    def test_the_documented_recipe_passes_and_fails(self):
        recipe = re.search(r"```sh\n(set -e[^`]*)```", (ROOT / "docs/regression.md").read_text())
        self.write("golden/drop.h5", self.golden.read_bytes())
        environment = os.environ | {"PATH": f"{KILN.parent}:{os.environ['PATH']}"}
        for scene, code in ((DROP, 0), (DROP.replace("20 deg", "21 deg"), 1)):
            self.write("scenes/drop.yaml", scene)
            command = ["bash", "-c", recipe[1]]
            done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True)
            junit = ElementTree.parse(self.folder / "diff-drop.xml").getroot()
            self.assertEqual((done.returncode, int(junit.get("failures"))), (code, code))

    def test_two_outputs_never_share_a_place(self):
        kept = self.write("kept", "earlier work")
        for first, second in (("-o", "--report"), ("-o", "--junit"), ("--junit", "--report")):
            self.refused("replay", "run.h5", first, "kept", second, "./kept", saying="both go to")
            piped = self.refused("replay", "run.h5", first, "-", second, "-", saying="both go to")
            self.assertEqual(piped.stdout, b"")
        self.refused(*"diff run.h5 run.h5 --junit kept --report kept".split(), saying="both go to")
        self.refused("replay", "run.h5", "--junit", "", saying="a path")
        self.assertEqual(kept.read_text(), "earlier work")
        self.kiln("replay", "run.h5", "-o", "/dev/null", "--junit", "/dev/null", "--report", "-")

    def test_an_unfinished_episode_never_passes(self):
        with edited(self.golden, "cut.h5") as run:
            run.attrs["complete"] = 0
            status = [*run["episodes/status"][:4], b"unfinished"]
            del run["episodes/status"]
            run["episodes/status"] = np.array(status, dtype=h5py.string_dtype("utf-8", 10))
        self.kiln("diff", "cut.h5", "cut.h5", "--episode", 3)
        first = self.first("diff", "cut.h5", "cut.h5", "--episode", 4)
        self.assertEqual(first[::2], (4, "complete"))

    def test_the_part_of_an_orientation_that_is_not_a_number_is_named(self):
        with edited(self.golden, "nan.h5") as run:
            run["bodies/orientation"][5, 1, 1] = np.nan
        report = self.report("diff", "run.h5", "nan.h5", "--tolerance", 0.1, code=1)
        self.assertEqual(report["first_difference"]["component"], "y")

    def test_verify_finds_a_flipped_byte_anywhere(self):
        data = self.golden.read_bytes()
        text_size = data.index(b"GCOL") + 24
        anywhere = random.Random(1).sample(range(len(data)), 25)
        for place in [0, len(data) - 1, text_size, text_size + 3, *anywhere]:
            damaged = bytearray(data)
            damaged[place] ^= 0xFF
            self.write("bad.h5", damaged)
            self.kiln("inspect", "bad.h5", "--verify", code=1)

    def test_files_that_cannot_be_read_are_refused_by_name(self):
        with edited(self.golden, "newer.h5") as run:
            run.attrs["format_version"] = 99
        with edited(self.golden, "offset.h5") as run:
            run["episodes/offset"][2] = 10**15
        self.write("cut.h5", self.golden.read_bytes()[:5000])
        self.write("empty.h5", "")
        for name, saying in {
            "newer.h5": "version 99 is newer",
            "offset.h5": "/episodes/offset",
            "cut.h5": "truncated",
            "empty.h5": "empty",
            "drop.yaml": "recording",
            "gone.h5": "no such file",
        }.items():
            for command in (["inspect"], ["replay"], ["diff", "run.h5"], ["merge", "-o", "out.h5"]):
                self.assertIn(name, self.refused(*command, name, saying=saying).stderr)

    @unittest.skipIf("ASAN_OPTIONS" in os.environ, "AddressSanitizer holds on to freed memory")
    def test_memory_does_not_grow_with_the_length_of_an_episode(self):
        self.write("long.yaml", """
            steps: 1
            solver: {sleep: false, substeps: 1}
            bodies:
              ground: {type: static, shape: plane}
              b: {shape: {type: sphere, radius: 0.1}, position: [0, 0, 0.1],
                  repeat: {count: [20, 10, 1], step: [1, 1, 1]}}""")

        def peak_megabytes(line):
            # A direct child of this process would count our memory as its own.
            script = f'set -o pipefail; peak() {{ /usr/bin/time -f %M -o peak "$0" "$@"; }}; {line}'
            subprocess.run(
                ["bash", "-c", script, KILN], cwd=self.folder, check=True, capture_output=True
            )
            return int((self.folder / "peak").read_text()) / 1024

        lines = [
            "peak simulate long.yaml --set record={} --set steps={} -o long.h5",
            "peak replay long.h5",
            "cat long.h5 | peak diff - long.h5",
        ]
        for record in ("'{contacts: false}'", "'{every: 0}'"):
            short = [peak_megabytes(line.format(record, 900)) for line in lines]
            long = [peak_megabytes(line.format(record, 3300)) for line in lines]
            self.assertGreater((self.folder / "long.h5").stat().st_size, 33e6)
            for line, before, after in zip(lines, short, long):
                self.assertLess(after, before + 12, f"{line} {record}")
