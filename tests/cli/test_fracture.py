"""kiln fracture and kiln cook --hulls, checked from the files that they write."""

import itertools
import os

import h5py
import numpy as np
from harness import SHARED, KilnTest, needs_shared

CORNERS = "".join(f"v {i & 1} {i >> 1 & 1} {i >> 2}\n" for i in range(8))
SIDES = ["1 3 4 2", "5 6 8 7", "1 2 6 5", "3 7 8 4", "1 5 7 3", "2 4 8 6"]
CUBE = CORNERS + "".join(f"f {side}\n" for side in SIDES)

# The closed meshes, and how many separate parts each has.
CLOSED = {
    "spot.obj": 1,
    "cow.obj": 1,
    "fertility.off": 1,
    "fuze_ascii.ply": 1,
    "rocker-arm.obj": 1,
    "fandisk.obj": 1,
    "featuretype.STL": 1,
    "plate_holes.STL": 1,
    "ADIS16480.STL": 1,
    "octagonal_pocket.stl": 1,
    "ur5_base.dae": 1,
    "igea.ply": 1,
    "multibody.stl": 2,
    "ur5_forearm.stl": 6,
}
OPEN = ["mug.obj", "chest.glb", "teapot.obj"]
PATTERNS = [
    "--chunks 60",
    "--chunks 6,4",
    "--slices 4,3,2",
    "--pattern radial --chunks 30",
    "--pattern cutout --chunks 30",
]
SEEDS = int(os.environ.get("KILN_FRACTURE_SEEDS", "1"))


def volumes_of(vertices, triangles, offset):
    corners = vertices.astype(float)[triangles] - vertices.mean(axis=0)
    return np.add.reduceat(np.linalg.det(corners), offset[:-1].astype(int)) / 6


def bonded_groups(leaves, bonds):
    group = {leaf: {leaf} for leaf in leaves}
    for a, b in bonds:
        if group[a] is not group[b]:
            joined = group[a] | group[b]
            group.update(dict.fromkeys(joined, joined))
    return len({id(members) for members in group.values()})


class FractureCase(KilnTest):
    def check_asset(self, name, parts=1):
        """Chunks are closed as stored, add up to the mesh, and are bonded where it is connected."""
        with h5py.File(self.folder / name) as file:
            vertices = file["chunks/mesh/vertices"][:]
            triangles = file["chunks/mesh/triangles"][:].astype(np.int64)
            stored = volumes_of(vertices, triangles, file["chunks/mesh/offset"][:])
            volume = file["chunks/volume"][:]
            leaves = np.flatnonzero(file["chunks/support"][:])
            bonds = file["bonds/chunks"][:]
            self.assertTrue((file["bonds/area"][:] > 0).all())
            self.assertLessEqual(np.diff(file["chunks/hulls/offset"][:]).max(), 32)

        starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
        edges = np.sort(starts * len(vertices) + ends)
        self.assertTrue((np.diff(edges) > 0).all(), "an edge has more than two triangles")
        self.assertTrue((edges == np.sort(ends * len(vertices) + starts)).all(), "a chunk is open")
        self.assertTrue((volume > 0).all())
        self.assertAlmostEqual(volume[leaves].sum() / stored[0], 1, delta=1e-5)
        self.assertAlmostEqual(stored[leaves].sum() / stored[0], 1, delta=1e-5)
        self.assertLessEqual(bonded_groups(leaves, bonds), parts)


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
    def test_every_closed_mesh_with_every_pattern(self):
        for name, parts in CLOSED.items():
            self.kiln("cook", SHARED / "meshes" / name, "--fit", 1, "--center", "-o", "in.h5")
            runs = [(PATTERNS[0], SEEDS), (PATTERNS[0], SEEDS + 1)]
            runs += [(pattern, seed) for pattern in PATTERNS for seed in range(SEEDS)]
            for pattern, seed in runs[: SEEDS if name == "igea.ply" else None]:
                with self.subTest(mesh=name, pattern=pattern, seed=seed):
                    self.kiln("fracture", "in.h5", *pattern.split(), "--seed", seed, "-o", "a.h5")
                    self.check_asset("a.h5", parts)

    def test_open_meshes_once_made_solid(self):
        for name in OPEN:
            mesh = SHARED / "meshes" / name
            cooked = self.report("cook", mesh, "--fit", 1, "--center", "--solidify", "-o", "in.h5")
            for pattern, seed in itertools.product(PATTERNS, range(SEEDS)):
                with self.subTest(mesh=name, pattern=pattern, seed=seed):
                    self.kiln("fracture", "in.h5", *pattern.split(), "--seed", seed, "-o", "a.h5")
                    self.check_asset("a.h5", cooked["mesh"]["components"])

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
            for pattern in PATTERNS:
                with self.subTest(mesh=name, pattern=pattern):
                    self.kiln("fracture", SHARED / "cases" / name, *pattern.split(), "-o", "a.h5")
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
