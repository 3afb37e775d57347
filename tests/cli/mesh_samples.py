"""Small meshes in several formats, written here so that a test can vary them."""

import base64
import json
import struct
import zlib
from typing import Any

from harness import ROOT

CASES = ROOT / "tests" / "data" / "meshes"

CORNERS = [(x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
QUADS = [(0, 3, 2, 1), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)]
TRIANGLES = [triangle for a, b, c, d in QUADS for triangle in ((a, b, c), (a, c, d))]


def png(rgb: tuple[int, int, int]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0))
    pixels = chunk(b"IDAT" + zlib.compress(bytes([0, *rgb])))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND")


def textured_obj() -> str:
    """A unit cube whose UV is (x, y / 2), with the material "wood" of "my cube.mtl"."""
    lines = ["mtllib my cube.mtl", "usemtl wood"]
    for x, y, z in CORNERS:
        lines += [f"v {x} {y} {z}", f"vt {x} {y / 2}", f"vn {x - 0.5} {y - 0.5} {z - 0.5}"]
    lines += ["f " + " ".join(f"{i + 1}/{i + 1}/{i + 1}" for i in quad) for quad in QUADS]
    return "\n".join(lines) + "\n"


def off(faces: list[Any] = QUADS) -> str:
    rows = [*CORNERS, *((len(face), *face) for face in faces)]
    return f"OFF\n8 {len(faces)} 0\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows)


def binary_ply(order: str = "<", strips: bool = False) -> bytes:
    encoding = "little" if order == "<" else "big"
    faces = "tristrips 1\nproperty list int" if strips else "face 6\nproperty list uchar"
    header = f"ply\nformat binary_{encoding}_endian 1.0\nelement vertex 8\n"
    header += "".join(f"property double {axis}\n" for axis in "xyz")
    header += f"element {faces} int vertex_indices\nend_header\n"
    body = b"".join(struct.pack(order + "3d", *corner) for corner in CORNERS)
    if strips:
        indices = [i for a, b, c, d in QUADS for i in (a, b, d, c, -1)]
        return header.encode() + body + struct.pack(order + "31i", 30, *indices)
    return header.encode() + body + b"".join(struct.pack(order + "B4i", 4, *q) for q in QUADS)


def gltf(nodes: list[Any], triangles: list[Any] = TRIANGLES, **changes: Any) -> str:
    """The unit cube as mesh 0, under node 0."""
    data = b"".join(struct.pack("<3f", *corner) for corner in CORNERS)
    data += b"".join(struct.pack("<3H", *triangle) for triangle in triangles)
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{"byteLength": len(data), "uri": uri}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 96},
            {"buffer": 0, "byteOffset": 96, "byteLength": len(data) - 96},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": 3 * len(triangles), "type": "SCALAR"},
        ],
    }
    return json.dumps(document | changes)


def ascii_fbx(up_axis: int, centimetres: float) -> str:
    """A box of 1 x 2 x 3 units."""
    vertices = ",".join(f"{x},{2 * y},{3 * z}" for x, y, z in CORNERS)
    indices = ",".join(f"{a},{b},{c},{~d}" for a, b, c, d in QUADS)
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{
  FBXVersion: 7400
}}
GlobalSettings: {{
  Properties70: {{
    P: "UpAxis", "int", "Integer", "",{up_axis}
    P: "UnitScaleFactor", "double", "Number", "",{centimetres}
  }}
}}
Objects: {{
  Geometry: 1, "Geometry::box", "Mesh" {{
    Vertices: *24 {{
      a: {vertices}
    }}
    PolygonVertexIndex: *24 {{
      a: {indices}
    }}
  }}
  Model: 2, "Model::box", "Mesh" {{
    Version: 232
  }}
}}
Connections: {{
  C: "OO",2,0
  C: "OO",1,2
}}
"""
