"""Every file that a release wrote opens whole. tests/data/releases/README.md describes them."""

import csv
import gzip
import io
import json

import h5py
import numpy as np
from glb import Glb
from harness import ROOT, KilnTest
from PIL import Image

RELEASES = sorted(path.parent for path in (ROOT / "tests/data/releases").glob("*/assets"))
ASSETS = [path for release in RELEASES for path in sorted(release.glob("assets/*.h5"))]
RECORDINGS = [path for release in RELEASES for path in sorted(release.glob("recordings/*.h5"))]


def expected(sample, ending):
    return sample.parents[1] / "expected" / (sample.stem + ending)


def arrays_of(path):
    """Reads every dataset, so that h5py checks each checksum."""
    found = {}
    with h5py.File(path) as file:
        file.visititems(
            lambda name, item: found.update({name: item[()]} if hasattr(item, "shape") else {})
        )
    return found


def for_each(samples):
    """Runs a test once for each sample."""

    def decorate(test):
        def run(self):
            self.assertTrue(samples)
            for sample in samples:
                with self.subTest(str(sample.relative_to(ROOT))):
                    test(self, sample)

        return run

    return decorate


class ReleaseSamplesTest(KilnTest):
    def assert_holds_all_of(self, path, sample):
        arrays = arrays_of(path)
        for name, stored in arrays_of(sample).items():
            np.testing.assert_array_equal(arrays[name], stored, name)

    @for_each(ASSETS + RECORDINGS)
    def test_each_verifies(self, sample):
        report = self.report("inspect", sample, "--verify")
        kind = "kiln.asset" if sample in ASSETS else "kiln.recording"
        self.assertEqual((report["format"], report["warnings"]), (kind, []))

    @for_each(ASSETS + RECORDINGS)
    def test_each_is_drawn_as_its_release_drew_it(self, sample):
        frames = [] if sample in ASSETS else ["--frames", 2]
        self.kiln("render", sample, "--size", "160x120", "--no-labels", *frames, "-o", "a.png")
        with Image.open(self.folder / "a.png") as now, Image.open(
            expected(sample, ".png")
        ) as then:
            np.testing.assert_array_equal(np.asarray(now), np.asarray(then))

    @for_each(ASSETS + RECORDINGS)
    def test_each_is_exported_as_its_release_exported_it(self, sample):
        now = Glb(self.kiln("export", sample, "--format", "glb").stdout)
        then = Glb(gzip.decompress(expected(sample, ".glb.gz").read_bytes()))
        for document in (now.json, then.json):
            del document["asset"]  # It names kiln's version.
        self.assertEqual(now.json, then.json)
        self.assertEqual(now.buffer, then.buffer)

    @for_each(RECORDINGS)
    def test_tables_and_vtk_hold_every_frame(self, sample):
        stored = arrays_of(sample)
        rows = list(csv.DictReader(self.kiln("export", sample).stdout.decode().splitlines()))
        heights = [float(row["position_z"]) for row in rows]
        np.testing.assert_array_equal(heights, stored["bodies/position"][..., 2].ravel())
        self.kiln("export", sample, "-o", f"{sample.stem}.pvd")
        series = (self.folder / f"{sample.stem}.pvd").read_text()
        self.assertEqual(series.count('name="bodies"'), stored["episodes/offset"][1])

    @for_each(RECORDINGS)
    def test_merging_one_keeps_all_of_it(self, sample):
        self.kiln("merge", sample, "-o", f"{sample.stem}.h5")
        self.assert_holds_all_of(self.folder / f"{sample.stem}.h5", sample)

    @for_each(RELEASES)
    def test_shards_merge_into_the_whole_run(self, release):
        self.kiln("merge", *release.glob("shards/props-*.h5"), "-o", f"{release.name}.h5")
        whole = release / "recordings/props.h5"
        self.assert_holds_all_of(self.folder / f"{release.name}.h5", whole)
        self.kiln("diff", f"{release.name}.h5", whole)

    @for_each(ASSETS)
    def test_an_asset_still_cuts_and_runs(self, sample):
        self.write(
            "scene.yaml",
            f"steps: 2\nassets: {{a: {{file: {json.dumps(str(sample))}}}}}\n"
            "bodies: {a: {asset: a}}\n",
        )
        self.assertEqual(self.report("simulate", "scene.yaml", "-o", "run.h5")["episodes"], 1)
        self.kiln("fracture", sample, "--chunks", 2, "-o", f"{sample.stem}.h5")

    @for_each(RECORDINGS)
    def test_each_replays_or_names_the_revision(self, sample):
        empty = self.kiln("simulate", stdin=b"steps: 0\nbodies: {a: {shape: plane, type: static}}")
        with h5py.File(io.BytesIO(empty.stdout)) as now:
            revision = now.attrs["physics_revision"]
        with h5py.File(sample) as run:
            written_with, checkpoint = run.attrs["physics_revision"], run["checkpoints/step"][0]
        if sample.stem.startswith("plugin_"):
            self.refused("replay", sample, saying="--plugin")
        elif written_with == revision:
            self.kiln("replay", sample)
            self.kiln("replay", sample, "--from", checkpoint)
        else:
            result = self.kiln("replay", sample, "--report", "replay.json", code=(0, 1))
            report = json.loads((self.folder / "replay.json").read_text())
            self.assertTrue(report["differs"]["physics_revision"])
            if result.code == 1:
                self.assertIn(f"physics revision differs: {written_with}", result.stderr)
