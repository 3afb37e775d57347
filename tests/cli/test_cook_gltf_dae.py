"""glTF and DAE files, above all those that the libraries alone refuse or misread."""

import base64
import ctypes
import json
import struct
from typing import Any

import h5py
import mesh_samples as samples
import numpy as np
from harness import KilnTest

COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "f4": 5126}
CORNERS = np.array(samples.CORNERS)
DAE = (samples.CASES / "box_z_up.dae").read_text()

# samples.textured_obj(), from draco_encoder -qp 8 -qt 0 -qn 8.
DRACO_CUBE = base64.b64decode(
    "RFJBQ08CAgEBAAAACAwCCwAAA1+rCgEBEP8CNUH/AjVBA/8AAAAAAAEAAAEACQMAAAIBAwkCAAEAAQEJAwACAwEBAQAD"
    "AwEgASADAHBBnAAiAAUAAAAA/wAAAAAAAAAAAAAAAAAAAAAAgD8IAAAAAAAAAAAAAIA/AAAAPwAAAAAAAAA/AACAPwAA"
    "AD8AAIA/AAAAAAAAgD8AAAAAAAAAAAAAAAAAAAAAAAAAPwYDAQAJDwEQCwEwAwA0lwnu7gkV9Yn09fUVmPX0/wAAAH8A"
    "AAD/AohACA=="
)


def meshopt(function: str, data: Any, *arguments: int) -> bytes:
    """Calls one of meshoptimizer's encoders."""
    library = ctypes.CDLL("libmeshoptimizer.so")
    packed = ctypes.create_string_buffer(4096)
    sizes = map(ctypes.c_size_t, arguments)
    encode = getattr(library, f"meshopt_encode{function}")
    size = encode(packed, ctypes.c_size_t(4096), data.tobytes(), *sizes)
    return packed.raw[:size]


def data_uri(data: bytes) -> str:
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class Gltf(dict[str, Any]):
    """The unit cube, to be added to."""

    def __init__(self, nodes: list[Any] | None = None, **changes: Any) -> None:
        super().__init__(json.loads(samples.gltf(nodes or [{"mesh": 0}], **changes)))
        self.primitive = self["meshes"][0]["primitives"][0]
        self.attributes = self.primitive["attributes"]

    def append(self, key: str, item: Any) -> int:
        self[key].append(item)
        return len(self[key]) - 1

    def view(self, rows: Any, kind: str, padding: int = 0) -> int:
        """The last row has no padding, as the format allows."""
        packed = [row.tobytes() for row in np.array(rows, kind)]
        data = bytes(padding).join(packed)
        buffer = self.append("buffers", {"byteLength": len(data), "uri": data_uri(data)})
        stride = {"byteStride": len(packed[0]) + padding} if padding else {}
        return self.append("bufferViews", {"buffer": buffer, "byteLength": len(data), **stride})

    def accessor(self, rows: Any, kind: str = "f4", padding: int = 0, **more: Any) -> int:
        fields = {"componentType": COMPONENT_TYPES[kind], "type": f"VEC{len(rows[0])}"}
        fields |= {"bufferView": self.view(rows, kind, padding), "count": len(rows)}
        return self.append("accessors", fields | more)

    def compress(self, accessor: int, rows: Any, mode: str = "ATTRIBUTES", **more: Any) -> Any:
        """Gives the accessor these rows, with an empty fallback buffer, as gltfpack does."""
        stride = rows[0].nbytes
        if mode == "ATTRIBUTES":
            data = meshopt("VertexBuffer", rows, len(rows), stride)
        else:
            function = "IndexBuffer" if mode == "TRIANGLES" else "IndexSequence"
            data = meshopt(function, rows.astype("u4"), len(rows))
        source = self.append("buffers", {"byteLength": len(data), "uri": data_uri(data)})
        packed = {"buffer": source, "byteLength": len(data), "byteStride": stride, "mode": mode}
        packed |= {"count": len(rows), **more}
        view = {"buffer": self.append("buffers", {"byteLength": rows.nbytes})}
        view |= {"byteLength": rows.nbytes, "extensions": {"EXT_meshopt_compression": packed}}
        view |= {"byteStride": stride} if mode == "ATTRIBUTES" else {}
        self["accessors"][accessor]["bufferView"] = self.append("bufferViews", view)
        self["extensionsRequired"] = ["EXT_meshopt_compression"]
        return packed

    def encode(self) -> bytes:
        return json.dumps(self, indent=1).encode()

    def as_glb(self) -> bytes:
        body = base64.b64decode(self["buffers"][0].pop("uri").split(",")[1])
        text = self.encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(body), b"BIN") + body
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class SceneFormat(KilnTest):
    def assert_box(self, content: Any, low: Any, high: Any, *options: object) -> Any:
        report = self.report("cook", "--strict", "-o", "a.h5", *options, stdin=content.encode())
        self.assertEqual(report["warnings"], [])
        bounds = report["mesh"]["bounds"]
        np.testing.assert_allclose([bounds["min"], bounds["max"]], [low, high], atol=1e-6)
        return report["mesh"]


class CookGltf(SceneFormat):
    def assert_box(self, content: Any, low: Any = (0, 0, 0), high: Any = (1, 1, 1)) -> Any:
        return super().assert_box(content, low, high, "--up", "z")

    def test_positions_may_be_quantised_or_interleaved(self) -> None:
        for kind, rows, padding, normalized, low, high in (
            ("u2", CORNERS * 300, 2, False, 0, 300),
            ("u1", CORNERS * 255, 1, True, 0, 1),
            ("i1", CORNERS * 255 - 128, 1, True, -1, 1),
            ("i2", CORNERS * 5 - 7, 2, False, -7, -2),
            ("u1", CORNERS, 2, False, 0, 1),
            ("f4", CORNERS, 20, False, 0, 1),
        ):
            with self.subTest(kind):
                file = Gltf(extensionsRequired=["KHR_mesh_quantization"])
                file.attributes["POSITION"] = file.accessor(
                    rows, kind, padding, normalized=normalized
                )
                self.assert_box(file, [low] * 3, [high] * 3)

    def test_sparse_values_replace_interleaved_ones(self) -> None:
        file = Gltf()
        sparse = {
            "count": 4,
            "indices": {"bufferView": file.view([4, 5, 6, 7], "u1"), "componentType": 5121},
            "values": {"bufferView": file.view(CORNERS[4:] * [1, 1, 3], "f4")},
        }
        file.attributes["POSITION"] = file.accessor(CORNERS, "f4", 12, sparse=sparse)
        self.assert_box(file, high=[1, 1, 3])

    def test_uvs_are_those_that_the_texture_is_drawn_with(self) -> None:
        image = samples.png((1, 2, 3))
        transform = {"offset": [0.25, 0.5], "scale": [0.5, 0.25], "rotation": np.pi / 2}
        use = {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": transform}}
        file = Gltf(
            materials=[{"pbrMetallicRoughness": {"baseColorTexture": use}}],
            textures=[{"extensions": {"EXT_texture_webp": {"source": 0}}}],
            images=[{"uri": data_uri(image)}],
            extensionsRequired=["KHR_texture_transform", "EXT_texture_webp"],
        )
        file.primitive["material"] = 0
        file.attributes["TEXCOORD_0"] = file.accessor(np.zeros((8, 2)))
        file.attributes["TEXCOORD_1"] = file.accessor(CORNERS[:, :2] * 65535, "u2", normalized=True)
        file.attributes["NORMAL"] = file.accessor(CORNERS * 146 - 73, "i1", 1, normalized=True)
        self.assert_box(file)
        with h5py.File(self.folder / "a.h5") as asset:
            corners = asset["mesh/vertices"][:][asset["mesh/triangles"][:]]
            u, v_down = 0.25 + 0.25 * corners[..., 1], 0.5 - 0.5 * corners[..., 0]
            np.testing.assert_allclose(asset["surface/uvs"], np.stack([u, 1 - v_down], -1), 0, 1e-6)
            np.testing.assert_allclose(asset["surface/normals"], (corners - 0.5) / 0.75**0.5, 1e-6)
            self.assertEqual(bytes(asset["surface/textures/bytes"][:]), image)

    def test_gpu_instances_lie_within_their_node(self) -> None:
        file = Gltf([{"mesh": 0, "translation": [0, 0, 10]}])
        still, half_turn = [0, 0, 0, 127], [0, 0, 127, 0]
        attributes = {
            "TRANSLATION": file.accessor([[0, 0, 0], [5, 0, 0], [0, 7, 0]]),
            "ROTATION": file.accessor([still, still, half_turn], "i1", normalized=True),
            "SCALE": file.accessor([[1, 1, 1], [-2, 1, 1], [1, 1, 3]]),
        }
        file["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        mesh = self.assert_box(file, [-1, 0, 10], [5, 7, 13])
        self.assertEqual((mesh["components"], mesh["volume"]), (3, 6))

    def test_meshopt_in_every_mode_and_filter(self) -> None:
        # A 24-bit mantissa under an 8-bit exponent: 3 * 2 ** -1.
        positions = (CORNERS * 3 | 0xFF << 24).astype("u4")
        up = np.array([[0, 0, 127, 0]] * 8, "i1")
        # Three components over 1 / sqrt(2), and which one is left out: a quarter turn about Z.
        quarter_turn = np.array([[0, 0, 32767, 32767]], "i2")
        for mode, encode in (("TRIANGLES", Gltf.encode), ("INDICES", Gltf.as_glb)):
            with self.subTest(mode):
                file = Gltf()
                file.compress(0, positions, filter="EXPONENTIAL")
                file.compress(1, np.array(samples.TRIANGLES, "u2").ravel(), mode)
                normals = file.accessor(np.zeros((8, 3)), "i1", normalized=True)
                file.compress(normals, up, filter="OCTAHEDRAL")
                file.attributes["NORMAL"] = normals
                turns = file.accessor(np.zeros((1, 4)), "i2", normalized=True)
                file.compress(turns, quarter_turn, filter="QUATERNION")
                instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"ROTATION": turns}}}
                file["nodes"][0]["extensions"] = instancing
                options = ("--strict", "--up", "z", "-o", "a.h5")
                mesh = self.report("cook", *options, stdin=encode(file))["mesh"]
                self.assertAlmostEqual(mesh["volume"], 1.5**3, 5)
                np.testing.assert_allclose(mesh["center_of_mass"], [-0.75, 0.75, 0.75], 1e-4)
                with h5py.File(self.folder / "a.h5") as asset:
                    np.testing.assert_allclose(asset["surface/normals"][..., 2], 1, 1e-6)

    def test_damaged_meshopt_is_named(self) -> None:
        for change, cause in (
            ({"byteLength": 40}, "meshopt data is damaged"),
            ({"byteOffset": 8}, "past the end"),
            ({"byteStride": 6}, "no meshopt mode"),
            ({"mode": "TRIANGLES"}, "no meshopt mode"),
            ({"filter": "QUATERNION"}, "no meshopt filter"),
            ({"count": 10**9}, "past the limit"),
        ):
            with self.subTest(change):
                file = Gltf()
                file.compress(0, CORNERS.astype("f4")).update(change)
                self.refused("cook", "-o", "a.h5", stdin=file.encode(), saying=cause)

    def test_draco_keeps_its_texture_transform(self) -> None:
        use = {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 1]}}}
        file = Gltf(materials=[{"normalTexture": use}], textures=[{}])
        file.attributes["TEXCOORD_0"] = file.accessor(np.zeros((8, 2)))
        for accessor in file["accessors"]:
            del accessor["bufferView"]
        view = file.view([list(DRACO_CUBE)], "u1")
        draco = {"bufferView": view, "attributes": {"POSITION": 0, "TEXCOORD_0": 1}}
        file.primitive.update(material=0, extensions={"KHR_draco_mesh_compression": draco})
        self.assertEqual(self.assert_box(file)["volume"], 1)
        with h5py.File(self.folder / "a.h5") as asset:
            corners = asset["mesh/vertices"][:][asset["mesh/triangles"][:]]
            expected = corners[..., :2] * [2, -0.5] + [0, 1]
            np.testing.assert_allclose(asset["surface/uvs"], expected, 0, 1e-6)
        file["bufferViews"][view]["byteLength"] = 30
        self.refused("cook", "-o", "a.h5", stdin=file.encode(), saying="Draco data is damaged")

    def test_strips_and_fans(self) -> None:
        file = Gltf()
        file["meshes"][0]["primitives"] = primitives = []
        for k, (a, b, c, d) in enumerate(samples.QUADS):
            mode, corners = (5, [a, b, d, c]) if k % 2 else (6, [a, b, c, d])
            indices = file.accessor([[i] for i in corners], "u1", type="SCALAR")
            primitives.append({"attributes": {"POSITION": 0}, "indices": indices, "mode": mode})
        report = self.report("cook", "-o", "a.h5", stdin=file.encode())
        self.assertEqual((report["mesh"]["volume"], report["repaired"]["turned"]), (1, 0))

    def test_a_skin_places_its_mesh(self) -> None:
        armature = {"children": [1, 2], "scale": [0.01] * 3}
        file = Gltf([armature, {"mesh": 0, "skin": 0}, {"translation": [0, 300, 0]}])
        inverse_bind = [[100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 100, 0, 0, -300, 0, 1]]
        matrices = file.accessor(inverse_bind, type="MAT4")
        file["skins"] = [{"joints": [2], "inverseBindMatrices": matrices}]
        self.assert_box(file)

    def test_a_library_needs_no_scene_and_no_nodes(self) -> None:
        file = Gltf([{"mesh": 0}, {"children": [0], "scale": [2, 2, 2]}])
        del file["scene"], file["scenes"]
        self.assert_box(file, high=[2, 2, 2])
        del file["nodes"]
        self.assert_box(file)

    def test_an_index_may_be_written_with_a_point(self) -> None:
        self.assert_box(Gltf([{"children": [1.0]}, {"mesh": 0.0}]))

    def test_what_draws_nothing_is_passed_over(self) -> None:
        file = Gltf(animations=[{"channels": "damaged"}])
        file["meshes"][0]["primitives"].append({"attributes": {}})
        self.assert_box(file)

    def test_an_image_without_data_is_only_a_missing_texture(self) -> None:
        material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
        file = Gltf(materials=[material], textures=[{"source": 0}], images=[{}])
        file.primitive["material"] = 0
        self.assertIn("is missing", self.kiln("cook", stdin=file.encode()).stderr)

    def test_a_glb_may_have_a_name_in_latin_1(self) -> None:
        glb = Gltf([{"mesh": 0, "name": "caf?"}]).as_glb().replace(b"caf?", b"caf\xe9")
        self.assertEqual(self.report("cook", "-o", "a.h5", stdin=glb)["mesh"]["volume"], 1)

    def test_refusals_name_the_true_cause(self) -> None:
        short, crowd = Gltf(), Gltf()
        short["accessors"][0]["byteOffset"] = 12
        zeros = crowd.append("accessors", {"componentType": 5126, "count": 10**6, "type": "VEC3"})
        instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": zeros}}}
        crowd["nodes"][0]["extensions"] = instancing
        doubling = [{"children": [k + 1] * 2} for k in range(40)]
        for content, cause in (
            (Gltf(extensionsRequired=["ACME_voxels"]).encode(), '"ACME_voxels", which is not read'),
            (Gltf(extensionsRequired=["KHR_meshopt_compression"]).encode(), "gltfpack"),
            (Gltf([{"mesh": "0"}]).encode(), "/nodes/0/mesh should be an index"),
            (Gltf([{"mesh": 0, "scale": [2, 2]}]).encode(), "a list of 3 numbers"),
            (Gltf([{"mesh": 1}]).encode(), "mesh 1 is used, and is not there"),
            (Gltf([{"mesh": 0, "children": [0]}]).encode(), "its own children"),
            (Gltf([*doubling, {"mesh": 0}]).encode(), "1000000 placed nodes"),
            (Gltf().encode().replace(b'"scene": 0,', b'"scene": zero,'), ":5: error: the JSON"),
            (Gltf().encode()[:-9], "cut short"),
            (Gltf().as_glb()[:-9], "cut short"),
            (short.encode(), "past the end"),
            (crowd.encode(), "100000 instances"),
        ):
            with self.subTest(cause):
                self.refused("cook", "-o", "a.h5", stdin=content, saying=cause)


class CookCollada(SceneFormat):
    def test_space_comments_and_case_change_nothing(self) -> None:
        for old, new in (
            ("Z_UP", "\n\t Z_UP\r\n"),
            ("Z_UP", "<!-- was > Y_UP -->z_up"),
            ("0 0 3 1 0 3", "0 0 3 <!-- the top --> 1 0 3"),
            ("<p>", "<p>\n  "),
            ('<scene><instance_visual_scene url="#s"/></scene>', ""),
        ):
            with self.subTest(new):
                self.assertIn(old, DAE)
                self.assert_box(DAE.replace(old, new), [0, 0, 0], [1, 2, 3])

    def test_a_unit_as_people_type_it(self) -> None:
        for unit in ('meter=" 0.5 "', "name='half meter'  meter = '0,5'", 'meter=".5"'):
            self.assert_box(DAE.replace('meter="1"', unit), [0, 0, 0], [0.5, 1, 1.5])

    def test_a_unit_or_axis_that_makes_no_sense_is_warned_of(self) -> None:
        for old, new, option, size in (
            ('meter="1"', 'meter="0"', "--unit", [1, 2, 3]),
            ("Z_UP", "UP", "--up", [1, 0, 2]),
        ):
            report = self.report("cook", "-o", "a.h5", stdin=DAE.replace(old, new).encode())
            self.assertIn(option, report["warnings"][0])
            self.assertEqual(report["mesh"]["bounds"]["max"], size)
