"""The example scenes run, and the JSON Schema agrees with the program about them."""

import json
import re
import subprocess
import sys

import jsonschema
import yaml
from harness import ROOT, KilnTest

EXAMPLES = [*sorted((ROOT / "configs").glob("*.yaml")), ROOT / "tests" / "data" / "scene_v1.yaml"]
BENCHMARKS = sorted((ROOT / "configs" / "bench").glob("*.yaml"))


class Schema(KilnTest):
    def setUp(self):
        super().setUp()
        schema = json.loads(self.kiln("schema").stdout)
        jsonschema.Draft7Validator.check_schema(schema)
        self.validator = jsonschema.Draft7Validator(schema)

    def test_accepts_every_example(self):
        for path in EXAMPLES + [path for path in BENCHMARKS if path.stem != "pile"]:
            with self.subTest(path.name):
                self.validator.validate(yaml.safe_load(path.read_text(encoding="utf-8")))

    def test_refuses_what_the_program_refuses(self):
        for keys in [
            "gravty: [0, 0, 0]",
            "gravity: [0, 0]",
            "dt: {uniform: [0.01, 0.02]}",
            "solver: {substeps: 0}",
            "bodies: {a: {shape: {type: box}}}",
            "bodies: {a: {shape: {type: box, size: 1, radius: 1}}}",
            "bodies: {a: {shape: {type: sphere, radius: -1}}}",
            "bodies: {a: {shape: {type: sphere, radius: {gauss: [1, 2]}}}}",
        ]:
            with self.subTest(keys):
                text = f"steps: 1\n{keys}\n"
                self.assertFalse(self.validator.is_valid(yaml.safe_load(text)))
                self.write("a.yaml", text)
                self.refused("simulate", "a.yaml", "-o", "a.h5", saying="a.yaml:2:")


class Examples(KilnTest):
    def test_each_runs_and_meets_its_expectations(self):
        for path in EXAMPLES:
            with self.subTest(path.name):
                self.assertGreater(self.report("simulate", path, "-o", "run.h5")["steps"], 0)

    def test_each_benchmark_starts(self):
        short = ["--set", "steps=2", "--set", "episodes=1"]
        for path in BENCHMARKS:
            with self.subTest(path.name):
                report = self.report("simulate", path, *short, "-o", "run.h5")
                self.assertEqual(report["episodes"], 1)

    def test_the_guides_scenes_run(self):
        names = ["scenes.md", "control.md", "deformables.md", "particles.md"]
        pages = [ROOT / "docs" / name for name in names]
        guide = "".join(page.read_text(encoding="utf-8") for page in pages)
        scenes = re.findall(r"```yaml\n([^`]*bodies:[^`]*)```", guide)
        self.assertTrue(scenes)
        for text in scenes:
            self.kiln("simulate", "-", "--set", "steps=5", "-o", "run.h5", stdin=text.encode())

    def test_generated_benchmarks_are_current(self):
        for name in ["pile", "offset_stack"]:
            script = ROOT / "scripts" / "bench_scene.py"
            committed = (ROOT / "configs" / "bench" / f"{name}.yaml").read_bytes()
            written = subprocess.check_output([sys.executable, script, name])
            self.assertTrue(written == committed, name)
