"""The options of `kiln cook`, its gates, and cooking into a folder."""

from typing import Any

import h5py
import mesh_samples as samples
import numpy as np
from harness import KilnTest
from mesh_samples import CASES


class CookOptions(KilnTest):
    def cook(self, name: str, *options: object, **more: Any) -> Any:
        return self.report("cook", CASES / name, "-o", "a.h5", *options, **more)

    def test_placement_goes_in_its_stated_order(self) -> None:
        options = ("--translate", "-1,0,5", "--center", "--fit", 6, "--scale", 9, "--up", "y")
        bounds = self.cook("box_z_up.dae", *options)["mesh"]["bounds"]
        self.assertEqual(bounds, {"min": [-2, -3, 3], "max": [0, 3, 7]})
        bounds = self.cook("cube.obj", "--unit", "in", "--scale", 10)["mesh"]["bounds"]
        self.assertEqual(bounds["max"], [0.254] * 3)

    def test_a_stray_vertex_does_not_move_the_fit(self) -> None:
        volume = self.cook("cube_dirty.obj", "--fit", 1)["mesh"]["volume"]
        self.assertAlmostEqual(volume, 1, 4)

    def test_the_weld_is_in_metres_after_scaling(self) -> None:
        self.assertFalse(self.cook("cube_dirty.obj", "--scale", 1000)["mesh"]["closed"])
        welded = self.cook("cube_dirty.obj", "--scale", 1000, "--weld", 0.01)
        self.assertTrue(welded["mesh"]["closed"])

    def test_a_fine_weld_is_no_reason_to_warn_of_float32(self) -> None:
        for weld in (0, 1e-9):
            report = self.cook("cube.obj", "--translate", "50,0,0", "--weld", weld)
            self.assertEqual(report["warnings"], [])
        self.assertIn("float32", self.cook("cube_far.obj", "--weld", 0)["warnings"][0])

    def test_open_edges_are_located(self) -> None:
        edges = np.array(self.cook("cube_open.obj")["locations"]["open_edges"])
        self.assertEqual(edges.shape, (4, 2, 3))
        self.assertTrue((edges[..., 2] == 1).all())

    def test_gates_write_the_report_and_leave_the_asset(self) -> None:
        self.cook("CUBE_UPPER.STL", "--strict", "--require-closed")
        self.cook("cube_open.obj", "--strict")
        before = (self.folder / "a.h5").read_bytes()
        for name in ("cube_dirty.obj", "cube_one_flipped.obj", "cube_cap_sliver.obj"):
            self.assertTrue(self.cook(name, "--strict", code=1)["mesh"]["closed"])
        self.assertFalse(self.cook("flat_quad.obj", "--require-closed", code=1)["mesh"]["closed"])
        self.assertEqual((self.folder / "a.h5").read_bytes(), before)

    def test_hulls_keep_to_their_limits(self) -> None:
        self.assertEqual(self.cook("cube.obj", "--hulls", 0)["hulls"]["count"], 0)
        self.assertAlmostEqual(self.cook("prism_l_ngon.obj", "--hulls", 4)["hulls"]["volume"], 3, 3)
        self.cook("prism_cross_ngon.obj", "--hull-vertices", 10)
        with h5py.File(self.folder / "a.h5") as asset:
            self.assertEqual(len(asset["hulls/vertices"]), 10)

    def test_tetrahedra_ask_for_a_solid(self) -> None:
        self.refused("cook", CASES / "cube_open.obj", "--tets", 0.5, saying="--solidify")
        report = self.cook("cube_open.obj", "--tets", 0.5, "--solidify", "--require-closed")
        self.assertAlmostEqual(report["mesh"]["volume"], 1)
        self.assertGreater(report["tets"]["cells"], 0)

    def test_simplify(self) -> None:
        mesh = self.cook("cube_subdivided_rotated.obj", "--simplify", 12, "--strict")["mesh"]
        self.assertEqual((mesh["triangles"], mesh["closed"]), (12, True))
        self.assertAlmostEqual(mesh["volume"], 1, 5)

    def test_simplifying_a_shape_away_is_warned_of(self) -> None:
        self.assertEqual(self.cook("cube_ngons.obj", "--simplify", 12)["warnings"], [])
        self.assertIn("moved the surface", self.cook("cube.obj", "--simplify", 4)["warnings"][0])

    def test_bytes_do_not_depend_on_threads(self) -> None:
        options = ("--solidify", "--simplify", 200, "--hulls", 4, "--tets", 0.4)
        command = ("cook", CASES / "cubes_overlapping.obj", *options, "--threads")
        self.assertEqual(self.kiln(*command, 1).stdout, self.kiln(*command, 7).stdout)

    def test_bad_usage(self) -> None:
        cube = self.write("cube.obj", (CASES / "cube.obj").read_bytes())
        self.refused("cook", cube, "-o", cube, saying="replace its own mesh")
        for command in ("cook", "fracture"):
            self.refused(command, cube, "-o", "cube.GLB", saying="kiln export")
        self.refused("cook", cube, "--unit", "furlong", saying="furlong")
        self.refused("cook", cube, "--scale", 0, saying="--scale")
        self.refused("cook", cube, "--hull-vertices", 3, saying="4 or more")
        self.refused("cook", cube, CASES / "ladder.obj", saying="-o FOLDER")
        self.refused("cook", cube, CASES / "ladder.obj", "-o", "both.h5", saying="name a folder")


class CookFolder(KilnTest):
    def statuses(self, *options: object, code: int = 0) -> dict[str, str]:
        report = self.report("cook", "in", "-o", "out", *options, code=code)
        return {entry["asset"]: entry["status"] for entry in report["files"]}

    def test_a_bad_file_does_not_stop_the_rest(self) -> None:
        self.write("in/a.obj", "v 1 2\n")
        self.write("in/box.off", samples.off())
        self.write("in/box.gltf", samples.gltf([{"mesh": 0}]))
        self.write("in/more/box.ply", samples.binary_ply())
        self.write("in/notes.txt", "not a mesh")
        cooked = ("out/box.gltf.h5", "out/box.off.h5", "out/more/box.h5")
        expected = {"out/a.h5": "failed"} | dict.fromkeys(cooked, "cooked")
        self.assertEqual(self.statuses(code=2), expected)
        alone = self.kiln("cook", "in/box.off").stdout
        self.assertEqual((self.folder / "out/box.off.h5").read_bytes(), alone)

    def test_only_what_changed_is_cooked_again(self) -> None:
        self.write("in/cube.obj", samples.textured_obj())
        self.assertEqual(self.statuses(), {"out/cube.h5": "cooked"})
        for name, content in (
            ("in/my cube.mtl", b"newmtl wood\nmap_Kd oak.png\n"),
            ("in/oak.png", samples.png((1, 2, 3))),
            ("in/oak.png", samples.png((3, 2, 1))),
            ("in/cube.obj", samples.textured_obj().encode() + b"v 9 9 9\n"),
            ("out/cube.h5", b"damaged"),
        ):
            self.assertEqual(self.statuses(), {"out/cube.h5": "unchanged"})
            self.write(name, content)
            self.assertEqual(self.statuses(), {"out/cube.h5": "cooked"})
        self.assertEqual(self.statuses("--fit", 2), {"out/cube.h5": "cooked"})
        for _ in range(2):
            self.assertEqual(self.statuses("--strict", code=1), {"out/cube.h5": "failed"})

    def test_an_asset_that_changes_its_name_leaves_no_stale_copy(self) -> None:
        def assets(code: int = 0) -> tuple[list[str], str]:
            told = self.kiln("cook", "in", "-o", "out", code=code).stderr
            return sorted(path.name for path in self.folder.glob("out/*.h5")), told

        self.write("out/mine.h5", "not kiln's")
        self.write("in/box.off", samples.off())
        self.assertEqual(assets()[0], ["box.h5", "mine.h5"])
        twin = self.write("in/box.ply", samples.binary_ply())
        self.write("in/box.off", "OFF")
        self.assertEqual(assets(code=2)[0], ["box.h5", "box.ply.h5", "mine.h5"])
        self.write("in/box.off", samples.off())
        self.assertEqual(assets()[0], ["box.off.h5", "box.ply.h5", "mine.h5"])
        twin.unlink()
        names, told = assets()
        self.assertEqual(names, ["box.h5", "box.ply.h5", "mine.h5"])
        self.assertIn("box.ply is gone", told)

        self.write("out/box.h5", "fractured in place, say")
        self.write("in/box.ply", samples.binary_ply())
        names, told = assets()
        self.assertIn("box.h5", names)
        self.assertIn("out of date", told)

    def test_two_inputs_never_share_an_asset(self) -> None:
        first, second = (self.write(f"{name}/box.off", samples.off()) for name in "ab")
        self.refused("cook", first, second, "-o", "out", saying="is already the asset of")
