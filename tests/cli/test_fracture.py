"""kiln fracture and kiln cook --hulls, checked from the files that they write."""

import itertools
import json
import os

from fracture_checks import FractureCase, boxes_obj
from harness import SHARED, KilnTest, needs_shared

CUBE = boxes_obj([((0, 0, 0), (1, 1, 1))])

CLOSED = [
    "spot.obj",
    "cow.obj",
    "fertility.off",
    "fuze_ascii.ply",
    "rocker-arm.obj",
    "fandisk.obj",
    "featuretype.STL",
    "plate_holes.STL",
    "ADIS16480.STL",
    "octagonal_pocket.stl",
    "ur5_base.dae",
    "multibody.stl",
    "ur5_forearm.stl",
]
LARGE = ["igea.ply"]
OPEN = ["mug.obj", "teapot.obj"]
NOTES = ["SOURCES.md", "reference.tsv"]
PATTERNS = [
    "--chunks 60",
    "--chunks 6,4 --support-depth 1",
    "--chunks 30 --clusters 2 --impact 0,0,0 --stretch 3,1,1",
    "--slices 3,2,2 --jitter 0.5 --noise {noise}",
    "--pattern radial --chunks 30",
    "--pattern cutout --chunks 30 --jitter 0.5",
    "--cutout star.svg --chunks 1,2",
]
TURNS = zip(itertools.cycle(PATTERNS), itertools.count())
SEEDS = int(os.environ.get("KILN_FRACTURE_SEEDS", "0"))
STAR = """<svg viewBox="0 0 10 10"><polygon points="5,1 6,4 9,5 6,6 5,9 4,6 1,5 4,4"/>
<rect x="4.5" y="4.5" width="1" height="1"/></svg>"""


def least_side(cooked):
    bounds = cooked["mesh"]["bounds"]
    return min(high - low for low, high in zip(bounds["min"], bounds["max"]))


class Fracture(FractureCase):
    def setUp(self):
        super().setUp()
        self.write("cube.obj", CUBE)

    def test_a_mesh_and_its_piped_asset_give_the_same_bytes_on_any_threads(self):
        direct = self.kiln("fracture", "cube.obj", "--chunks", "8,5", "--threads", 1).stdout
        cooked = self.kiln("cook", "cube.obj").stdout
        piped = self.kiln("fracture", "--chunks", "8,5", "--threads", 7, stdin=cooked).stdout
        self.assertEqual(direct, piped)
        self.assertEqual(self.kiln("fracture", "--chunks", "8,5", stdin=piped).stdout, piped)

    def test_the_report_counts_leaves(self):
        report = self.report("fracture", "cube.obj", "--slices", "10,1,1", "-o", "a.h5")
        self.assertEqual((report["chunks"], report["bonds"], report["warnings"]), (10, 9, []))
        self.assertAlmostEqual(report["volume"], 1)
        report = self.report("fracture", "cube.obj", "--chunks", "8,5", "-o", "a.h5")
        self.assertEqual(report["chunks"], 40)

    def test_each_shaping_option_changes_the_result(self):
        results = set()
        variants = [
            "",
            "--seed 1",
            "--impact 0,0,0",
            "--impact 0,0,0 --radius 0.5",
            "--clusters 3",
            "--stretch 4,1,1",
            "--site 0.1,0.2,0.3 --site 0.9,0.5,0.5 --site -0.2,1,1",
            "--pattern slice",
            "--pattern slice --jitter 1",
            "--pattern radial",
            "--pattern cutout",
            "--brick 0.5,0.25",
        ]
        for options in variants:
            self.kiln("fracture", "cube.obj", *options.split(), "-o", "a.h5")
            self.check_asset("a.h5")
            results.add((self.folder / "a.h5").read_bytes())
        self.assertEqual(len(results), len(variants))

    def test_a_refusal_says_why_and_keeps_the_output(self):
        kept = self.write("a.h5", "kept")
        self.write("open.obj", CUBE[: CUBE.rindex("f")])
        for arguments, saying in [
            ("open.obj", "--solidify"),
            ("gone.obj", "gone.obj"),
            ("cube.obj --chunks 0", "--chunks"),
            ("cube.obj --chunks 2000,2000", "limit"),
            ("cube.obj --brick 1e-6,1e-6", "limit"),
            ("cube.obj --brick 0.001,0.002 --chunks 1,1000", "limit"),
            ("cube.obj --slices 2,2", "three numbers"),
            ("cube.obj --slices 2,2,2 --chunks 5", "--chunks does not apply"),
            ("cube.obj --pattern radial --slices 2,2,2", "--slices applies only"),
            ("cube.obj --jitter 0.5", "jitter applies only"),
        ]:
            self.refused("fracture", *arguments.split(), "-o", "a.h5", saying=saying)
        self.assertEqual(kept.read_text(), "kept")
        self.refused("fracture", "cube.obj", "-o", "cube.obj", saying="replace the mesh")


@needs_shared
class RealMeshes(FractureCase):
    def setUp(self):
        super().setUp()
        self.write("star.svg", STAR)

    def sweep(self, name, *cook_options):
        """The patterns take turns, unless KILN_FRACTURE_SEEDS asks for them all."""
        mesh = SHARED / "meshes" / name
        cooked = self.report("cook", mesh, "--fit", 1, "--center", *cook_options, "-o", "in.h5")
        runs = itertools.product(PATTERNS, range(SEEDS))
        for pattern, seed in runs if SEEDS else itertools.islice(TURNS, 3):
            with self.subTest(mesh=name, pattern=pattern, seed=seed):
                options = pattern.format(noise=least_side(cooked) / 20).split()
                self.kiln("fracture", "in.h5", *options, "--seed", seed, "-o", "a.h5")
                self.check_asset("a.h5", cooked["mesh"]["components"] - cooked["mesh"]["cavities"])

    def test_every_closed_mesh_with_every_pattern(self):
        for name in CLOSED + (LARGE if SEEDS else []):
            self.sweep(name)

    def test_open_meshes_once_made_solid(self):
        others = {path.name for path in (SHARED / "meshes").iterdir()} - {*CLOSED, *LARGE, *NOTES}
        for name in sorted(others) if SEEDS else OPEN:
            self.sweep(name, "--solidify")

    def test_an_open_textured_prop_keeps_its_look(self):
        self.sweep("chest.glb", "--solidify")
        self.kiln("fracture", "in.h5", "--chunks", 12, "-o", "a.h5")
        self.kiln("export", "a.h5", "-o", "a.glb")
        data = (self.folder / "a.glb").read_bytes()
        document = json.loads(data[20:][: int.from_bytes(data[12:16], "little")])
        outer, inner = document["materials"]
        self.assertIn("baseColorTexture", outer["pbrMetallicRoughness"])
        self.assertEqual(inner["name"], "interior")
        self.assertGreaterEqual(len(document["nodes"]), 12)
        for primitive in (p for mesh in document["meshes"] for p in mesh["primitives"]):
            self.assertEqual(set(primitive["attributes"]), {"POSITION", "NORMAL", "TEXCOORD_0"})

    def test_awkward_solids(self):
        for name in [
            "cube_hollow.obj",
            "cube_1mm.obj",
            "cube_cap_sliver.obj",
            "thin_plate.obj",
            "ladder.obj",
            "plate_two_holes.obj",
            "prism_cross_ngon.obj",
        ]:
            cooked = self.report("cook", SHARED / "cases" / name, "-o", "in.h5")
            for pattern in [*PATTERNS, "--slices 4,3,2"]:
                with self.subTest(mesh=name, pattern=pattern):
                    options = pattern.format(noise=least_side(cooked) / 20).split()
                    self.kiln("fracture", "in.h5", *options, "-o", "a.h5")
                    self.check_asset("a.h5")

    def test_a_ladder_falls_into_five_pieces(self):
        ladder = SHARED / "cases/ladder.obj"
        report = self.report("fracture", ladder, "--slices", "3,1,1", "-o", "a.h5")
        self.assertEqual(report["chunks"], 5)
        self.assertAlmostEqual(report["volume"], 0.53125)

    def test_open_meshes_are_refused_and_doubtful_ones_warned_of(self):
        for name in ["flat_quad.obj", "cube_open.obj"]:
            self.refused("fracture", SHARED / "cases" / name, saying="--solidify")
        doubts = {"cubes_overlapping.obj": "intersect", "cube_far_exact.stl": "--center"}
        for name, saying in doubts.items():
            self.assertIn(saying, self.kiln("fracture", SHARED / "cases" / name).stderr)


@needs_shared
class Decomposition(KilnTest):
    def test_a_plate_keeps_its_holes_and_its_bytes(self):
        plate = SHARED / "cases/plate_two_holes.obj"
        report = self.report("cook", plate, "--hulls", 8, "--threads", 1, "-o", "a.h5")
        # Hulls that cover the plate with its own volume leave its holes empty.
        self.assertAlmostEqual(report["hulls"]["volume"], 3.25, places=6)
        again = self.kiln("cook", plate, "--hulls", 8, "--threads", 3).stdout
        self.assertEqual(again, (self.folder / "a.h5").read_bytes())

    def test_volumes_are_within_five_percent_of_coacd(self):
        # CoACD 1.0.14 at its defaults, from tests/bench/decomposition.py.
        peer = [("spot", 33, 1.026), ("fandisk", 35, 1.031), ("rocker-arm", 36, 1.121)]
        for name, hulls, ratio in peer:
            mesh = SHARED / "meshes" / f"{name}.obj"
            report = self.report("cook", mesh, "--hulls", hulls, "-o", "a.h5")
            self.assertLessEqual(report["hulls"]["count"], hulls)
            self.assertGreater(report["hulls"]["volume"], report["mesh"]["volume"])
            self.assertLess(report["hulls"]["volume"], 1.05 * ratio * report["mesh"]["volume"])
