"""3MF, as CAD programs and slicers save it."""

import io
import zipfile
from typing import Any

import h5py
import mesh_samples as samples
import numpy as np
from harness import KilnTest

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
ROOT_PART = "3D/3dmodel.model"
ITEM = '<item objectid="1"/>'


def cubes(number: int, *sides: float, attributes: str = "", faces: str = "") -> str:
    """An object with a cube of each side, all at the origin."""
    vertices = triangles = ""
    for k, side in enumerate(sides):
        for corner in np.array(samples.CORNERS) * side:
            vertices += '<vertex x="{}" y="{}" z="{}"/>\n'.format(*corner)
        for corners in np.array(samples.TRIANGLES) + 8 * k:
            triangles += f'<triangle v1="{{0}}" v2="{{1}}" v3="{{2}}" {faces}/>\n'.format(*corners)
    mesh = f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"
    return f'<object id="{number}" {attributes}>{mesh}</object>'


def assembly(number: int, *components: str) -> str:
    listed = "".join(f"<component {component}/>" for component in components)
    return f'<object id="{number}"><components>{listed}</components></object>'


def model(resources: str, build: str = ITEM, attributes: str = 'unit="meter"') -> str:
    return f"""<?xml version="1.0"?>
<model xmlns="{SCHEMAS}/core/2015/02" xmlns:p="{SCHEMAS}/production/2015/06"
 xmlns:m="{SCHEMAS}/material/2015/02" xmlns:b="{SCHEMAS}/beamlattice/2017/02" {attributes}>
<resources>{resources}</resources><build>{build}</build></model>"""


def package(root: str | bytes, more: dict[str, Any] | None = None, name: str = ROOT_PART) -> bytes:
    relationship = f'<Relationship Id="r" Target="/{name}" Type="{SCHEMAS}/2013/01/3dmodel"/>'
    parts = {"_rels/.rels": f"<Relationships>{relationship}</Relationships>", name: root}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, content in (parts | (more or {})).items():
            archive.writestr(part, content)
    return data.getvalue()


class Cook3mf(KilnTest):
    def assert_solid(self, file: bytes, low: Any, high: Any, volume: float, *options: str) -> Any:
        report = self.report("cook", "--strict", "--weld", 0, "-o", "a.h5", *options, stdin=file)
        bounds = report["mesh"]["bounds"]
        np.testing.assert_allclose(bounds["min"], np.broadcast_to(low, 3), 1e-6)
        np.testing.assert_allclose(bounds["max"], np.broadcast_to(high, 3), 1e-6)
        np.testing.assert_allclose(report["mesh"]["volume"], volume, 1e-5)
        return report["warnings"]

    def test_the_declared_unit_applies_and_is_millimetres_by_default(self) -> None:
        units = {"micron": 1e-6, "centimeter": 0.01, "inch": 0.0254, "foot": 0.3048, "": 0.001}
        for unit, metres in units.items():
            with self.subTest(unit):
                file = package(model(cubes(1, 100), attributes=unit and f'unit="{unit}"'))
                self.assert_solid(file, 0, 100 * metres, (100 * metres) ** 3)
                self.assert_solid(file, 0, 100, 1e6, "--unit", "m")

    def test_components_lie_within_their_build_item(self) -> None:
        pair = assembly(2, 'objectid="1"', 'objectid="1" transform="-2 0 0 0 1 0 0 0 1 5 0 0"')
        quarter_turn = '<item objectid="2" transform="0 1 0 -1 0 0 0 0 1 10 20 30"/>'
        file = package(model(cubes(1, 1) + pair + cubes(3, 99), quarter_turn))
        self.assertEqual(self.assert_solid(file, [9, 20, 30], [10, 25, 31], 3), [])

    def test_production_parts_have_their_own_ids_and_units(self) -> None:
        root = model(
            assembly(1, 'p:path="/3D/Objects/my%20part.model" objectid="1"'),
            ITEM + '<item p:path="/3d/B.model" objectid="2" transform="1 0 0 0 1 0 0 0 1 4 0 0"/>',
            'unit="meter" requiredextensions="p"',
        )
        shifted = assembly(2, 'objectid="1" transform="1 0 0 0 1 0 0 0 1 100 0 0"')
        parts = {
            "3D/Objects/my part.model": model(cubes(1, 1), ""),
            "3D/b.model": model(cubes(1, 200) + shifted, ITEM, 'unit="centimeter"'),
        }
        self.assertEqual(self.assert_solid(package(root, parts), 0, [7, 2, 2], 9), [])

    def test_the_model_may_have_any_name_encoding_and_prefix(self) -> None:
        text = model(cubes(1, 1))
        prefixed = text.replace("<", "<c:").replace("<c:/", "</c:").replace("<c:?", "<?")
        for file in (
            package(text, name="other/cube.model"),
            package(text.encode("utf-16")),
            package(text.replace("<mesh>", '<u:note/><vertex xmlns="other"/><mesh>')),
            package(prefixed.replace("xmlns=", "xmlns:c=")),
        ):
            self.assert_solid(file, 0, 1, 1)

    def test_what_a_slicer_does_not_print_is_left_out(self) -> None:
        volume = '<volume firstid="{}" lastid="{}">'
        volume += '<metadata key="volume_type" value="{}"/></volume>'
        prusa = volume.format(0, 11, "ParameterModifier") + volume.format(12, 23, "ModelPart")
        bambu = '<part id="2" subtype="negative_part"/><part id="2" subtype="normal_part"/>'
        twice = assembly(1, 'objectid="2" transform="9 0 0 0 9 0 0 0 9 0 0 0"', 'objectid="2"')
        for resources, part, settings, warning in (
            (cubes(1, 9, 1), "Slic3r_PE_model", prusa, "modifiers"),
            (cubes(2, 1) + twice, "model_settings", bambu, "not subtracted"),
        ):
            with self.subTest(part):
                config = f'<config><object id="1">{settings}</object></config>'
                file = package(model(resources), {f"Metadata/{part}.config": config})
                self.assertIn(warning, self.assert_solid(file, 0, 1, 1)[0])
        resources = cubes(1, 1) + cubes(2, 9, attributes='type="support"')
        file = package(model(resources, ITEM + '<item objectid="2"/>'))
        self.assertIn("supports", self.assert_solid(file, 0, 1, 1)[0])

    def test_colours_and_textures_are_kept(self) -> None:
        image = samples.png((1, 2, 3))
        uvs = "".join(f'<m:tex2coord u="{x}" v="{y / 2}"/>' for x, y, _ in samples.CORNERS)
        resources = f"""<basematerials id="5"><base name="unused" displaycolor="#000000"/>
            <base name="amber" displaycolor="#FF800033"/></basematerials>
            <m:texture2d id="6" path="/3D/oak.png"/>
            <m:texture2dgroup id="7" texid="6">{uvs}</m:texture2dgroup>"""
        resources += cubes(1, 1, faces='pid="7" p1="{0}" p2="{1}" p3="{2}"')
        resources += cubes(2, 1, attributes='pid="5" pindex="1"')
        build = ITEM + '<item objectid="2" transform="1 0 0 0 1 0 0 0 1 0 0 2"/>'
        self.assert_solid(package(model(resources, build), {"3D/oak.png": image}), 0, [1, 1, 3], 2)
        with h5py.File(self.folder / "a.h5") as asset:
            corners = asset["mesh/vertices"][:][asset["mesh/triangles"][:12]]
            surface = asset["surface"]
            np.testing.assert_array_equal(surface["uvs"][:12], corners[..., :2] * [1, 0.5])
            np.testing.assert_array_equal(surface["material"], [0] * 12 + [1] * 12)
            # Level 128 of sRGB is 21.586% of full light.
            amber = surface["materials/base_color"][1]
            np.testing.assert_allclose(amber, [1, 0.21586, 0, 0.2], 1e-5)
            self.assertEqual(bytes(surface["textures/bytes"][:]), image)

    def test_slices_are_not_passed_over_in_silence(self) -> None:
        file = package(model(cubes(1, 1, attributes='s:slicestackid="2"')))
        self.assertIn("slices", self.assert_solid(file, 0, 1, 1)[0])

    def test_a_folder_is_searched_for_it(self) -> None:
        self.write("in/cube.3MF", package(model(cubes(1, 1))))
        self.assertEqual(self.report("cook", "in", "-o", "out")["cooked"], 1)

    def test_damage_is_named(self) -> None:
        cube = model(cubes(1, 1))
        doubling = "".join(assembly(k, *[f'objectid="{k + 1}"'] * 2) for k in range(1, 40))
        huge = bytearray(package(cube))
        size_field = huge.rindex(b"PK\x01\x02") + 24
        huge[size_field : size_field + 4] = (2 << 30).to_bytes(4, "little")
        for content, cause in (
            (package(cube)[:-30], "cut short"),
            (package(cube[:-30]), "the XML is not valid"),
            (package(cube.replace('v3="7"', 'v3="8"')), "names vertex 8 of 8"),
            (package(cube.replace('x="1"', 'x="one"')), 'line 5: x is "one"'),
            (package(cube.replace('"meter"', '"yard"')), '"yard" is not a unit'),
            (package(model(cubes(1, 1), attributes='requiredextensions="b"')), "beamlattice"),
            (package(model(cubes(1, 1), '<item objectid="1" transform="1 0 0"/>')), "12 numbers"),
            (package(model(cubes(1, 1, attributes='s:meshresolution="lowres"'))), "as slices"),
            (package(model(cubes(2, 1))), "object 1 is used, and is not there"),
            (package(model(assembly(1, 'objectid="1"'))), "its own components"),
            (package(model(assembly(1, 'objectid="1" p:path="/gone.model"'))), "gone.model"),
            (package(model(doubling + cubes(40, 1))), "1000000 placed objects"),
            (package(model(cubes(1, 1), "")), "no triangles"),
            (bytes(huge), "bytes once unpacked"),
        ):
            with self.subTest(cause):
                self.refused("cook", "-o", "a.h5", stdin=content, saying=cause)
