"""`kiln export`: files cook back to the same solid, and hold what their format says."""

import json
import struct
from typing import Any

import h5py
import mesh_samples as samples
import numpy as np
from harness import KilnTest
from mesh_samples import CASES


def obj_volumes(text: str) -> dict[str, float]:
    vertices: list[list[float]] = []
    volumes: dict[str, float] = {}
    for key, *words in map(str.split, text.splitlines()):
        if key == "o":
            name = words[0]
            volumes[name] = 0
        elif key == "v":
            vertices.append([float(word) for word in words])
        elif key == "f":
            volumes[name] += np.linalg.det([vertices[int(w.split("/")[0]) - 1] for w in words]) / 6
    return volumes


def glb_attributes(data: bytes) -> list[dict[str, Any]]:
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20:][:length])

    def array(index: int) -> Any:
        accessor = document["accessors"][index]
        view = document["bufferViews"][accessor["bufferView"]]
        start = 28 + length + view["byteOffset"]
        values = np.frombuffer(data, "<f4", view["byteLength"] // 4, start)
        return values.reshape(accessor["count"], -1)

    primitives = [p for m in document["meshes"] for p in m["primitives"] if p["material"] == 0]
    return [{name: array(index) for name, index in p["attributes"].items()} for p in primitives]


class Export(KilnTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("in/cube.obj", samples.textured_obj())
        self.write("in/my cube.mtl", "newmtl wood\nmap_Kd oak.png\n")
        self.write("in/oak.png", samples.png((9, 8, 7)))
        self.kiln("cook", "in/cube.obj", "-o", "cube.h5")

    def test_every_format_cooks_back_to_the_same_solid(self) -> None:
        for name in ("my cube.obj", "cube.STL", "cube.ply", "cube.glb"):
            with self.subTest(name):
                self.kiln("export", "cube.h5", "-o", name)
                report = self.report("cook", name, "--strict", "-o", "again.h5")
                self.assertEqual(report["mesh"]["volume"], 1)
                self.assertEqual(report["mesh"]["bounds"], {"min": [0, 0, 0], "max": [1, 1, 1]})
                if name.endswith("STL"):
                    continue
                with h5py.File(self.folder / "again.h5") as asset:
                    corners = asset["mesh/vertices"][:][asset["mesh/triangles"][:]]
                    np.testing.assert_allclose(asset["surface/uvs"], corners[..., :2] * [1, 0.5])
                    texture = bytes(asset["surface/textures/bytes"][:])
                    self.assertEqual(texture, samples.png((9, 8, 7)))

    def test_chunks_in_glb_are_y_up_and_keep_their_uvs(self) -> None:
        fractured = self.kiln("fracture", "cube.h5", "--chunks", 5).stdout
        outsides = glb_attributes(self.kiln("export", "--format", "glb", stdin=fractured).stdout)
        self.assertEqual(len(outsides), 5)
        for outside in outsides:
            x, _, z = outside["POSITION"].T
            np.testing.assert_allclose(outside["TEXCOORD_0"].T, [x, 1 + z / 2], atol=1e-6)
            np.testing.assert_allclose(np.linalg.norm(outside["NORMAL"], axis=1), 1, 1e-6)

    def test_hulls_and_leaf_chunks_are_objects_that_fill_the_solid(self) -> None:
        hulls = self.kiln("cook", CASES / "prism_l_ngon.obj", "--hulls", 2).stdout
        volumes = obj_volumes(self.kiln("export", "--part", "hulls", stdin=hulls).stdout.decode())
        self.assertEqual(list(volumes), ["hull_0", "hull_1"])
        self.assertAlmostEqual(sum(volumes.values()), 3, 3)
        chunks = self.kiln("fracture", "cube.h5", "--chunks", "3,2").stdout
        volumes = obj_volumes(self.kiln("export", stdin=chunks).stdout.decode())
        self.assertEqual(len(volumes), 6)
        self.assertAlmostEqual(sum(volumes.values()), 1, 5)

    def test_a_material_name_stays_a_name(self) -> None:
        document = json.loads(samples.gltf([{"mesh": 0}], materials=[{"name": "a\nv 9 9 9"}]))
        document["meshes"][0]["primitives"][0]["material"] = 0
        asset = self.kiln("cook", stdin=json.dumps(document).encode()).stdout
        self.kiln("export", "-o", "named.obj", stdin=asset)
        self.assertIn("usemtl a_v_9_9_9\n", (self.folder / "named.obj").read_text())

    def test_bad_usage_writes_nothing(self) -> None:
        self.refused("export", "cube.h5", "--part", "chunks", "-o", "a.obj", saying="kiln fracture")
        self.refused("export", "cube.h5", "-o", "a.fbx", saying=".fbx is not a format")
        self.refused("export", "in/cube.obj", "-o", "a.obj", saying="not an asset")
        self.assertFalse((self.folder / "a.obj").exists())
