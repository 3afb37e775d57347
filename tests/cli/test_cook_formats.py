"""Mesh files as people and programs save them, and as accidents leave them."""

import json
import random
import subprocess
from typing import Any

import h5py
import mesh_samples as samples
import numpy as np
from harness import KILN, KilnTest
from mesh_samples import CASES

OBJ = (CASES / "cube.obj").read_text()
ASCII_STL = "solid my vertex\n{}endsolid my vertex\n".format(
    "".join(
        "facet normal nan nan nan\nouter loop\n{}endloop\nendfacet\n".format(
            "".join("vertex {} {} {}\n".format(*samples.CORNERS[i]) for i in triangle)
        )
        for triangle in samples.TRIANGLES
    )
)
BINARY_STL = (CASES / "cube_solid_header.stl").read_bytes()
GLTF = samples.gltf([{"mesh": 0}])
DAE = (CASES / "box_z_up.dae").read_text()


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


class CookFormats(KilnTest):
    def cook(self, content: str | bytes, *options: object) -> Any:
        return self.report("cook", "-o", "a.h5", *options, stdin=as_bytes(content))

    def test_cubes_as_people_save_them(self) -> None:
        lines = OBJ.splitlines(keepends=True)
        cubes: dict[str, str | bytes] = {
            "UTF-16": OBJ.encode("utf-16"),
            "CR alone": OBJ.replace("\n", "\r"),
            "tabs and comments": OBJ.replace(" ", "\t").replace("\n", " # note\n"),
            "no-break spaces": OBJ.replace(" ", "\u00a0"),
            "faces first": "".join(sorted(lines, key=lambda line: line[0])),
            "no last line end": OBJ.rstrip(),
            "zeros and ^Z at the end": OBJ + "\x1a\0\0",
            "OFF": samples.off(),
            "OFF with its counts attached": samples.off().replace("OFF\n", "# note\nOFF"),
            "big-endian PLY": samples.binary_ply(">"),
            "PLY strips": samples.binary_ply(strips=True),
            "upper-case STL": ASCII_STL.upper(),
            "STL on one line": ASCII_STL.replace("my vertex", "").replace("\n", " "),
            "STL with no count": BINARY_STL[:80] + bytes(4) + BINARY_STL[84:],
            "glTF with a byte order mark": "\ufeff" + GLTF,
        }
        for name, content in cubes.items():
            with self.subTest(name):
                mesh = self.cook(content, "--strict")["mesh"]
                self.assertEqual((mesh["triangles"], mesh["volume"]), (12, 1))

    def test_an_off_face_may_have_many_corners(self) -> None:
        corners = "".join(f"{x} {x * x} 0\n" for x in range(12))
        mesh = self.cook(f"OFF\n12 1 0\n{corners}12 {' '.join(map(str, range(12)))}\n")["mesh"]
        self.assertEqual((mesh["triangles"], mesh["area"]), (10, 220))

    def test_distant_coordinates_keep_their_precision_when_centred(self) -> None:
        report = self.cook((CASES / "cube_far.obj").read_bytes(), "--center")
        self.assertAlmostEqual(report["mesh"]["volume"], 0.343, 6)
        self.assertEqual(report["warnings"], [])

    def test_instances_and_mirrors(self) -> None:
        nodes = [
            {"children": [1, 2], "translation": [0, 10, 0]},
            {"mesh": 0, "translation": [2, 0, 0]},
            {"mesh": 0, "scale": [-2, 1, 1]},
        ]
        mesh = self.cook(samples.gltf(nodes), "--strict")["mesh"]
        self.assertEqual((mesh["volume"], mesh["components"]), (3, 2))
        self.assertEqual(mesh["bounds"], {"min": [-2, -1, 10], "max": [3, 0, 11]})

    def test_declared_units_and_axes(self) -> None:
        for content, size in (
            (samples.ascii_fbx(1, 1), [0.01, 0.03, 0.02]),
            (samples.ascii_fbx(2, 100), [1, 2, 3]),
            (DAE, [1, 2, 3]),
            (DAE.replace("Z_UP", "Y_UP"), [1, 3, 2]),
            (DAE.replace("Z_UP", "X_UP"), [2, 3, 1]),
        ):
            bounds = self.cook(content, "--strict")["mesh"]["bounds"]
            np.testing.assert_allclose(np.subtract(bounds["max"], bounds["min"]), size, 1e-6)
            given = self.cook(content, "--unit", "m", "--up", "z")["mesh"]["bounds"]
            self.assertEqual(given["max"], [1, 2, 3])

    def test_uvs_normals_and_textures_are_kept(self) -> None:
        self.write("in/cube.obj", samples.textured_obj())
        self.write("in/my cube.mtl", "newmtl wood\nKd 1 .5 0\nmap_Kd -s 1 1 1 C:\\art\\oak 1.png\n")
        self.write("in/oak 1.png", samples.png((9, 8, 7)))
        self.assertEqual(self.report("cook", "in/cube.obj", "-o", "a.h5")["warnings"], [])
        with h5py.File(self.folder / "a.h5") as asset:
            corners = asset["mesh/vertices"][:][asset["mesh/triangles"][:]]
            surface = asset["surface"]
            np.testing.assert_array_equal(surface["uvs"], corners[..., :2] * [1, 0.5])
            np.testing.assert_allclose(surface["normals"], (corners - 0.5) / 0.75**0.5, 1e-6)
            np.testing.assert_array_equal(surface["materials/base_color"], [[1, 0.5, 0, 1]])
            self.assertEqual(bytes(surface["textures/bytes"][:]), samples.png((9, 8, 7)))

    def test_a_file_that_is_no_image_is_not_taken_in(self) -> None:
        self.write("cube.obj", samples.textured_obj())
        self.write("my cube.mtl", "newmtl wood\nmap_Kd notes.txt\n")
        self.write("notes.txt", "private")
        self.assertIn("not an image", self.kiln("cook", "cube.obj", "-o", "a.h5").stderr)
        self.assertNotIn(b"private", (self.folder / "a.h5").read_bytes())

    def test_damage_is_named(self) -> None:
        accessors = json.loads(GLTF)["accessors"]
        accessors[0] = {"componentType": 5126, "count": 2_000_000_000, "type": "VEC3"}
        too_many = samples.binary_ply().replace(b"vertex 8", b"vertex 4000000000")
        star = "".join(f"v {np.cos(3 * i)} {np.sin(3 * i)} 0\n" for i in range(2000))
        star += "f " + " ".join(str(i + 1) for i in range(2000)) + "\n"
        damaged: list[tuple[str | bytes, str]] = [
            (OBJ + "f 1 2 9\n", ":21: error: a face names vertex 9 of 8"),
            (OBJ + "f 1 2", "cut short"),
            (star, "crosses itself"),
            ("v 1 2 3\nv 1 two 3\n", ':2: error: "two" is not a number'),
            (OBJ.replace("v 1 1 1", "v 1 1 1e30"), "past the limit"),
            (samples.off([(0, 1, 8)]), "names vertex 8 of 8"),
            (samples.off()[:-10], "6 faces declared, 5 present"),
            (samples.binary_ply()[:-5], "6 faces declared, 5 present"),
            (too_many, "past the limit of 20000000 vertices"),
            (BINARY_STL[:300], "12 triangles declared, 4 present"),
            (samples.gltf([{"mesh": 0}], [*samples.TRIANGLES, (0, 1, 99)]), "vertex that is not"),
            (samples.gltf([{"mesh": 0, "children": [0]}]), "<stdin>"),
            (samples.gltf([{"mesh": 0}], accessors=accessors), "<stdin>"),
            (DAE[: len(DAE) * 2 // 3], "<stdin>"),
            ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
            ("<!DOCTYPE html>\n<html></html>", "web page"),
            (b"\x1f\x8b\x08\x00", "compressed"),
        ]
        for content, cause in damaged:
            with self.subTest(cause):
                self.refused("cook", "-o", "a.h5", stdin=as_bytes(content), saying=cause)
                self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_file_past_the_size_limit_is_refused_unread(self) -> None:
        with (self.folder / "huge.stl").open("wb") as file:
            file.truncate(3 << 30)
        self.refused("cook", "huge.stl", "-o", "a.h5", saying="past the limit of 1073741824 bytes")

    def test_corrupt_files_never_crash_us(self) -> None:
        draw = random.Random(1)
        sources = [OBJ, ASCII_STL, BINARY_STL, samples.off(), samples.binary_ply(), GLTF, DAE]
        for number, source in enumerate([*sources, samples.ascii_fbx(1, 1)] * 12):
            content = bytearray(as_bytes(source))
            for _ in range(draw.randint(1, 3)):
                content[draw.randrange(len(content))] = draw.choice(b"\0\xff\x7f-e9 \n")
            self.write(f"in/{number}.obj", bytes(content))
        command = [str(KILN), "cook", "in", "-o", "out", "--report", "-"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
        self.assertEqual(done.returncode, 2)
        report = json.loads(done.stdout)
        self.assertEqual(report["cooked"] + report["failed"], 96)
