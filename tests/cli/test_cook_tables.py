"""Cooking against two tables: what users expect of awkward files, and trimesh on real meshes."""

import csv
import re
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from harness import EVERY_MESH, SHARED, KilnTest, needs_shared
from mesh_samples import CASES

CAUSES = {
    "points_only.ply": "no triangles",
    "cube_nan.obj": 'cube_nan.obj:7: error: the coordinate "nan" is not finite',
    "cube_truncated.stl": "cut short: 12 triangles declared, 7 present",
    "cube_truncated_ascii.stl": "no endsolid",
    "cube_truncated_ascii.ply": "cut short: 12 faces declared, 8 present",
    "cube_bad_index.ply": "names vertex 8 of 8",
    "empty.obj": "is empty",
    "no_geometry.dae": "no triangles",
    "cube_missing_bin.gltf": "gone.bin is missing",
}
WARNINGS = {
    "cube_points_lines.obj": "1 line and 1 point ignored",
    "cube_inside_out.obj": "inside out",
    "cube_one_flipped.obj": "1 triangle turned",
    "flat_quad.obj": "flat",
    "cube_far.obj": "float32 spacing of 0.0625 m",
    "cube_open.obj": "4 open edges",
    "cubes_overlapping.obj": "intersect",
}
FACTS: dict[str, dict[str, Any]] = {
    "cube.obj": {"mesh.center_of_mass": [0.5] * 3, "mesh.inertia": np.eye(3) / 6},
    "cube_hollow.obj": {"mesh.cavities": 1, "mesh.inertia": np.eye(3) * 31 / 192},
    "cube_1mm.obj": {"mesh.inertia": np.eye(3) * 1e-15 / 6},
    "cube_decimal_comma.obj": {"mesh.bounds.min": [-0.5] * 3},
    "cube_first_byte_newline.ply": {"mesh.bounds.min": [-3] * 3},
    "cube_mirrored_node.gltf": {"mesh.center_of_mass": [0.5, -0.5, 0.5]},
    "box_z_up.dae": {"mesh.bounds.max": [1, 2, 3]},
    "box_centimetres.dae": {"input.unit": 0.01},
    "cube_far_exact.stl": {"mesh.inertia": np.eye(3) / 6},
    "cube_cap_sliver.obj": {"removed.degenerate": 1},
    "cube_missing_mtl.obj": {"mesh.components": 1},
    "cube_dirty.obj": {
        "removed.duplicate": 2,
        "removed.degenerate": 1,
        "removed.unreferenced": 1,
        "hulls.volume": 1,
    },
}
# The table leaves the winding as it is in the file, and cooking mends it.
MENDED = {"multibody.stl": {"closed": "yes", "volume": "0.00742322055"}}


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


class CookTables(KilnTest):
    def assert_close(self, actual: Any, expected: Any, scale: float = 0) -> None:
        tolerance = 1e-5 * (scale or np.abs(expected).max())
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)

    def assert_shape(self, mesh: Any, row: dict[str, str]) -> None:
        self.assertEqual(mesh["closed"], row["closed"] == "yes")
        if row["volume"] == "-":
            self.assertIsNone(mesh["volume"])
        elif row["file"] != "cube_far.obj":
            self.assert_close(mesh["volume"], float(row["volume"]))

    def assert_facts(self, report: Any, row: dict[str, str]) -> None:
        facts = dict(FACTS.get(row["file"], {}))
        for words, key in (("area", "mesh.area"), ("hull volume", "hulls.volume")):
            if found := re.search(rf"; {words} ([\d.]+)", row["must_report"]):
                facts[key] = float(found[1])
        for key, expected in facts.items():
            value = report
            for part in key.split("."):
                value = value[part]
            self.assert_close(value, expected)
        if row["must_report"].startswith("nothing"):
            self.assertEqual(report["warnings"], [])
        self.assertIn(WARNINGS.get(row["file"], ""), "\n".join(report["warnings"]))

    def test_awkward_files(self) -> None:
        report = self.report("cook", CASES, "--up", "z", "-o", "out", code=2)
        entries = {Path(entry["file"]).name: entry for entry in report["files"]}
        piped_formats = set()
        for row in rows(CASES / "expected.tsv"):
            with self.subTest(row["file"]):
                path, entry = CASES / row["file"], entries[row["file"]]
                asset = self.folder / entry["asset"]
                if row["exit"] == "refuse":
                    result = self.refused("cook", path, "-o", asset, saying=CAUSES[row["file"]])
                    self.assertIn(row["file"], result.stderr)
                    self.assertFalse(asset.exists())
                    continue
                self.assertEqual(entry["mesh"]["vertices"], int(row["vertices"]))
                self.assertEqual(entry["mesh"]["triangles"], int(row["triangles"]))
                self.assert_shape(entry["mesh"], row)
                self.assert_facts(entry, row)
                if path.suffix == ".obj" and ".obj" in piped_formats and not EVERY_MESH:
                    continue
                piped_formats.add(path.suffix)
                piped = self.kiln("cook", "--up", "z", stdin=path.read_bytes())
                self.assertEqual(piped.stdout, asset.read_bytes())

    def test_hulls_of_a_thin_plate_and_a_subdivided_cube_have_eight_vertices(self) -> None:
        for name in ("thin_plate.obj", "cube_subdivided_rotated.obj"):
            self.kiln("cook", CASES / name, "-o", "a.h5")
            with h5py.File(self.folder / "a.h5") as asset:
                self.assertEqual(asset["hulls/vertices"].shape, (8, 3))

    @needs_shared
    def test_real_meshes(self) -> None:
        table = rows(SHARED / "meshes" / "reference.tsv")
        paths = [SHARED / "meshes" / row["file"] for row in table]
        options = ("--up", "z", "--unit", 1, "--hull-vertices", 0, "-o", "out")
        reports = self.report("cook", *paths, *options)["files"]
        self.kiln("cook", *(r["asset"] for r in reports), "--strict", "--hulls", 0, "-o", "again")
        for row, report in zip(table, reports, strict=True):
            with self.subTest(row["file"]):
                mesh = report["mesh"]
                self.assertEqual(report["input"]["triangles"], int(row["triangles_in"]))
                self.assert_shape(mesh, row | MENDED.get(row["file"], {}))
                self.assert_close(mesh["area"], float(row["area"]))
                self.assert_close(report["hulls"]["volume"], float(row["hull_volume"]))
                if row["com_x"] != "-":
                    center = [float(row["com_" + axis]) for axis in "xyz"]
                    self.assert_close(mesh["center_of_mass"], center, mesh["area"] ** 0.5)
                mesh["boundary_edges"] = mesh["open_edges"]
                for key in "vertices triangles components boundary_edges nonmanifold_edges".split():
                    slack = 0 if row["firm"] == "yes" else 0.003 * int(row[key])
                    self.assertLessEqual(abs(mesh[key] - int(row[key])), slack, key)
