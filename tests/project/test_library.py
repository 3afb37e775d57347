"""The examples, built against the installed package as the manual says, against closed forms."""

import json
import math
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py
import jsonschema
import numpy as np
import yaml

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KILN", ROOT / "build" / "kiln")).resolve().parent
EXAMPLES = ROOT / "examples" / "library"
G = 9.81

# Loading this leaves a file behind, and its shape's support function is wrong.
TELLTALE = """
#include <kiln/plugin.h>
#include <cstdio>
struct Dent final : kiln::api::ConvexGeometry {
  kiln::api::Vec3 support(const kiln::api::Vec3& d) const noexcept override {
    return d * (d.z > 0.9 ? 0.8 : 1.0);
  }
};
KILN_PLUGIN(plugin) {
  std::fclose(std::fopen("loaded", "w"));
  plugin.name = "telltale";
  plugin.convex_shapes.push_back(
      {.name = "dent", .make = [](auto&) { return std::make_unique<Dent>(); }});
}
"""


class Examples(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="kiln-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.prefix = cls.folder / "prefix"
        cls.environment = os.environ | {
            "PATH": f"{cls.prefix / 'bin'}:{os.environ['PATH']}",
            "CXXFLAGS": "-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror",
        }
        # Naming the component leaves the install_manifest.txt of a real installation alone.
        cls.call("cmake", "--install", BUILD, "--prefix", cls.prefix, "--component", "Unspecified")
        pages = "".join((ROOT / "docs" / page).read_text() for page in ("library.md", "plugins.md"))
        blocks = re.findall(r"^```sh\n(.*?)^```$", pages, re.M | re.S)
        cls.printed = cls.call("bash", "-euo", "pipefail", "-c", "".join(blocks)).stdout

    @classmethod
    def call(cls, *command, code=0):
        more = {"cwd": cls.folder, "env": cls.environment, "capture_output": True, "text": True}
        done = subprocess.run(list(map(str, command)), check=False, timeout=900, **more)
        if done.returncode not in np.atleast_1d(code):
            raise AssertionError(f"{command}: exit {done.returncode}\n{done.stdout}{done.stderr}")
        return done

    def simulate(self, name, *more):
        """Returns the report, and the open recording."""
        plugin = ["--plugin", f"built/{name}.so"]
        command = ["kiln", "simulate", EXAMPLES / f"{name}.yaml", *plugin, "-o", "run.h5", *more]
        report = json.loads(self.call(*command, "--report", "-").stdout)
        run = h5py.File(self.folder / "run.h5", driver="core")
        self.addCleanup(run.close)
        return report, run

    def of(self, run, body, channel):
        return run["bodies"][channel][:, list(run["bodies/name"].asstr()).index(body)]

    def test_the_programs(self):
        self.assertIn("the wall is 1.850 m away", self.printed)
        breaks = [int(count) for count in re.findall(r"m/s breaks (\d+) of", self.printed)]
        self.assertEqual((len(breaks), breaks[0]), (4, 0))
        self.assertGreater(breaks[-1], 0)
        height, force = re.search(r"is at (\S+) m\nthe ground carries (\S+)", self.printed).groups()
        self.assertAlmostEqual(float(height), 2.5, delta=0.005)
        self.assertAlmostEqual(float(force), 3 * G, delta=0.01)

    def test_the_library_exports_only_the_public_names(self):
        (library,) = self.prefix.glob("lib*/**/libkiln.so")
        symbols = self.call("nm", "--dynamic", "--defined-only", "--demangle", library).stdout
        functions = re.findall(r" T (.*)", symbols)
        self.assertGreater(len(functions), 40)
        self.assertEqual([name for name in functions if not name.startswith("kiln::api::")], [])

    def test_a_ball_rolls_through_the_pipe_and_a_pipe_over_the_ground(self):
        _, run = self.simulate("pipe")
        speed = np.linalg.norm(self.of(run, "ball", "velocity"), axis=1)
        self.assertAlmostEqual(
            (speed[60] - speed[30]) * 2, 5 / 7 * G * math.sin(math.radians(20)), delta=0.02
        )
        # Sliding ends at v0 / (1 + I / m r^2).
        inertia = (0.4**2 + 0.5**2) / 2 / 0.5**2
        self.assertAlmostEqual(
            self.of(run, "hoop", "velocity")[-1, 0], 2 / (1 + inertia), delta=0.005
        )
        self.assertLess(np.abs(self.of(run, "hoop", "position")[:, 2] - 0.5).max(), 0.001)

    def test_barrels_stack_and_roll(self):
        _, run = self.simulate("barrel")
        self.assertAlmostEqual(self.of(run, "upper", "position")[-1, 2], 1.05, delta=0.003)
        r, h = 0.5, 0.35
        volume = 2 * math.pi * (r**2 * h - h**3 / 3)
        inertia = math.pi * (r**4 * h - 2 * r**2 * h**3 / 3 + h**5 / 5)
        self.assertAlmostEqual(self.of(run, "rolling", "mass")[0], 1000 * volume, delta=2 * volume)
        speed = 2 / (1 + inertia / (volume * r**2))
        self.assertAlmostEqual(self.of(run, "rolling", "velocity")[-1, 0], speed, delta=0.005)

    def test_the_pulley_is_atwoods_machine_until_it_wears_through(self):
        _, run = self.simulate("pulley")
        acceleration, tension = G * (3 - 2) / (3 + 2), 2 * 2 * 3 * G / (2 + 3)
        self.assertAlmostEqual(
            self.of(run, "light", "velocity")[30, 2], acceleration / 2, delta=0.002
        )
        self.assertAlmostEqual(run["joints/force"][30, 0, 2], tension, delta=0.02)
        worn = math.sqrt(2 * (20 / tension) / acceleration)
        self.assertAlmostEqual(
            run["frames/time"][np.argmax(run["joints/broken"][:, 0])], worn, delta=1 / 60
        )

    def test_the_platform_holds_only_what_lands_on_it(self):
        _, run = self.simulate("one_way")
        for body, height in {"fast": 1.25, "slow": 0.2, "ghost": 0.2}.items():
            self.assertAlmostEqual(
                self.of(run, body, "position")[-1, 2], height, delta=0.002, msg=body
            )
        self.assertAlmostEqual(
            self.of(run, "fast", "position")[:, 2].max(), 0.2 + 6**2 / 2 / G, delta=0.02
        )

    def test_rust_breaks_the_bonds_under_water_after_a_second(self):
        _, run = self.simulate("rust")
        health = run["destructibles/post/bond_health"]
        wet = health[30] < 1
        self.assertTrue(wet.any() and not wet.all())
        np.testing.assert_allclose(health[30][wet], 0.5, atol=1e-5)
        self.assertEqual(run["breaks/step"][0], 60)
        self.assertLess(run["breaks/position"][: wet.sum(), 2].max(), 1)

    def test_every_example_keeps_its_bits_and_replays_from_a_checkpoint(self):
        for name in ("pipe", "barrel", "pulley", "one_way", "rust"):
            sets = ["--set", "episodes=2", "--set", "record.checkpoint_every=15"]
            hashes = {
                self.simulate(name, *sets, *options.split())[0]["hash"]
                for options in ("--backend check", "--lanes 4 --threads 1", "--envs 1 --threads 3")
            }
            self.assertEqual(len(hashes), 1, name)
            self.call("kiln", "replay", "run.h5", "--from", 15, "--plugin", f"built/{name}.so")

    def test_the_recordings_of_each_release_replay_or_name_the_revision(self):
        samples = sorted((ROOT / "tests/data/releases").glob("*/recordings/plugin_*.h5"))
        self.assertGreater(len(samples), 3)
        for sample in samples:
            plugin = f"built/{sample.stem.removeprefix('plugin_')}.so"
            done = self.call("kiln", "replay", sample, "--plugin", plugin, code=(0, 1))
            if done.returncode == 1:
                self.assertIn("physics revision differs", done.stderr)

    def test_a_gpu_gives_way_to_the_host_and_the_report_says_so(self):
        report, run = self.simulate("pulley", "--backend", "cuda", "--plugin", "built/rust.so")
        self.assertEqual(
            (report["backend"], report["plugins"]), ("cpu", [{"name": "pulley", "version": "1"}])
        )
        self.assertIn("plug-in", report["warnings"][0])
        self.assertEqual(list(run["scene/plugins/name"].asstr()), ["pulley"])

    def test_a_recording_opens_without_its_plug_in_and_never_loads_it(self):
        (self.folder / "telltale.cpp").write_text(TELLTALE)
        self.call(
            "c++",
            "-std=c++20",
            "-shared",
            "-fPIC",
            f"-I{self.prefix}/include",
            "telltale.cpp",
            "-o",
            "telltale.so",
        )
        (self.folder / "dent.yaml").write_text("steps: 2\nbodies: {dent: {shape: dent}}\n")
        self.assertIn(
            "--plugin FILE",
            self.call("kiln", "simulate", "dent.yaml", "-o", "dent.h5", code=2).stderr,
        )
        self.call("kiln", "simulate", "dent.yaml", "-o", "dent.h5", "--plugin", "telltale.so")
        (self.folder / "loaded").unlink()

        self.assertIn(
            "needs plug-in 'telltale'", self.call("kiln", "inspect", "dent.h5", "--verify").stderr
        )
        self.assertIn(
            "needs plug-in 'telltale' version 1",
            self.call("kiln", "replay", "dent.h5", code=2).stderr,
        )
        for command in (
            "render -o d.png --size 32x32",
            "export -o d.glb",
            "merge -o d.h5",
            "diff d.h5",
        ):
            self.call("kiln", *command.split(), "dent.h5")
        self.assertFalse((self.folder / "loaded").exists())
        self.assertIn(
            "support: along",
            self.call("kiln", "plugin", "telltale.so", "--check", "dent", code=1).stderr,
        )

    def test_what_is_no_plug_in_is_refused(self):
        for path, cause in {
            "missing.so": "no such file",
            EXAMPLES / "pipe.yaml": "cannot be loaded",
            next(self.prefix.glob("lib*/**/libkiln.so")): "no plug-in",
        }.items():
            self.assertIn(cause, self.call("kiln", "plugin", path, code=2).stderr)
        refused = self.call(
            "kiln",
            "plugin",
            "built/pipe.so",
            "--check",
            "{type: pipe, inner_radius: 2, radius: 1, length: 1}",
            code=2,
        )
        self.assertIn("inner_radius must be less than radius", refused.stderr)

    def test_the_schema_takes_a_plug_ins_types_only_with_it(self):
        for name in ("pipe", "pulley", "one_way", "rust"):
            scene = yaml.safe_load((EXAMPLES / f"{name}.yaml").read_text())
            for options, is_valid in (([], False), (["--plugin", f"built/{name}.so"], True)):
                schema = json.loads(self.call("kiln", "schema", *options).stdout)
                self.assertEqual(jsonschema.Draft7Validator(schema).is_valid(scene), is_valid, name)
