"""--solidify and --tets, as far as a user sees them."""

import h5py
import numpy as np

from harness import EVERY_MESH, ROOT, SHARED, KilnTest, needs_shared

ARCH = ROOT / "configs" / "meshes" / "arch.obj"
# A scan with holes, open parts with a texture, and closed parts that overlap.
BROKEN_MESHES = ["stanford-bunny.obj", "chest.glb", "ur5_forearm.stl"]
if EVERY_MESH:
    BROKEN_MESHES += [
        "teapot.obj", "multibody.stl", "panda_hand.dae", "barrel.fbx", "character.glb", "mug.obj",
        "dungeon.obj", "terrain.obj", "cycloidal.ply",
    ]


class Solids(KilnTest):
    def test_an_open_mesh_needs_solidify_for_tets_and_then_gets_its_volume_back(self):
        whole = self.report("cook", ARCH, "-o", "a.h5")["mesh"]["volume"]
        self.write("open.obj", "\n".join(ARCH.read_text().splitlines()[:-2]))
        self.refused("cook", "open.obj", "--tets", 0.1, "-o", "a.h5", saying="add --solidify")
        mesh = self.report("cook", "open.obj", "--solidify", "--tets", 0.1, "-o", "a.h5")["mesh"]
        self.assertAlmostEqual(mesh["volume"], whole, places=6)

        with h5py.File(self.folder / "a.h5") as asset:
            corners = asset["tets/vertices"][:].astype(float)[asset["tets/cells"][:]]
        volumes = np.linalg.det(corners[:, 1:] - corners[:, :1]) / 6
        self.assertGreater(volumes.min(), 0)
        self.assertAlmostEqual(volumes.sum() / whole, 1, delta=0.02)

    def test_the_size_that_a_refusal_names_is_in_range(self):
        message = self.refused("cook", ARCH, "--tets", 1e-4, "-o", "a.h5", saying="2000000").stderr
        self.assertRegex(message, r"use a size of 0\.01\d or more")

    def test_a_sheet_smaller_than_the_weld_could_keep_becomes_a_solid(self):
        self.write("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0.3\nf 1 2 3\n")
        report = self.report("cook", "sheet.obj", "--unit", "mm", "--solidify", "-o", "a.h5")
        self.assertTrue(report["mesh"]["closed"])
        self.assertTrue(any("thick" in warning for warning in report["warnings"]))

    @needs_shared
    def test_real_broken_meshes_become_solids_that_fracture(self):
        for name in BROKEN_MESHES:
            with self.subTest(name):
                options = ("--fit", 1, "--center", "--solidify", "--hulls", 0, "-o", "a")
                mesh = self.report("cook", SHARED / "meshes" / name, *options)
                self.assertTrue(mesh["mesh"]["closed"])
                broken = self.report("fracture", "a", "--chunks", 4, "-o", "b")
                self.assertAlmostEqual(broken["volume"] / mesh["mesh"]["volume"], 1, delta=1e-5)
