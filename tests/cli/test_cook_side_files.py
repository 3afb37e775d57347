"""What an asset takes from the files that its mesh names, and what it tells of the machine."""

import base64
import json

import h5py
import mesh_samples as samples
from harness import KilnTest

IMAGE = samples.png((9, 8, 7))


def gltf_with(image: dict[str, object]) -> dict:
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    more = {"materials": [material], "textures": [{"source": 0}], "images": [image]}
    document = json.loads(samples.gltf([{"mesh": 0}], **more))
    document["meshes"][0]["primitives"][0]["material"] = 0
    return document


def dae_with(texture: str) -> str:
    libraries = f"""<library_images><image id="i"><init_from>{texture}</init_from></image>
        </library_images><library_effects><effect id="e"><profile_COMMON><technique sid="t">
        <lambert><diffuse><texture texture="i" texcoord="uv"/></diffuse></lambert></technique>
        </profile_COMMON></effect></library_effects><library_materials><material id="m">
        <instance_effect url="#e"/></material></library_materials><library_geometries>"""
    return (samples.CASES / "box_z_up.dae").read_text().replace("<library_geometries>", libraries)


def fbx_with(texture: str) -> str:
    objects = f"""Objects: {{
  Material: 7, "Material::{texture}", "" {{
    ShadingModel: "lambert"
  }}
  Texture: 8, "Texture::t", "" {{
    RelativeFilename: "{texture}"
  }}"""
    links = 'Connections: {\n  C: "OO",7,2\n  C: "OP",8,7,"DiffuseColor"'
    layer = """LayerElementMaterial: 0 {
      MappingInformationType: "AllSame"
      ReferenceInformationType: "IndexToDirect"
      Materials: *1 { a: 0 }
    }
    Layer: 0 { LayerElement: {
      Type: "LayerElementMaterial"
      TypedIndex: 0
    } }
    Vertices:"""
    text = samples.ascii_fbx(1, 100).replace("Vertices:", layer)
    return text.replace("Objects: {", objects).replace("Connections: {", links)


class SideFiles(KilnTest):
    def meshes_naming(self, texture: str) -> list[str]:
        """A mesh of each format that can name a texture, in the folder "prop"."""
        self.write("prop/my cube.mtl", f"newmtl wood\nmap_Kd {texture}\n")
        comment = f"comment TextureFile {texture}\nelement vertex".encode()
        meshes = {
            "prop/a.obj": samples.textured_obj(),
            "prop/a.ply": samples.binary_ply().replace(b"element vertex", comment),
            "prop/a.gltf": json.dumps(gltf_with({"uri": texture})),
            "prop/a.dae": dae_with(texture),
            "prop/a.fbx": fbx_with(texture),
        }
        for name, content in meshes.items():
            self.write(name, content)
        return list(meshes)

    def cook_with_image(self, mesh: str) -> str:
        """Returns the warnings."""
        warnings = self.report("cook", mesh, "-o", "a.h5")["warnings"]
        with h5py.File(self.folder / "a.h5") as asset:
            self.assertEqual(bytes(asset["surface/textures/bytes"][:]), IMAGE)
            names = [*asset["surface/materials/name"], *asset["surface/textures/name"]]
        self.assertNotIn(self.folder.name.encode(), b"".join(names))
        return "\n".join(warnings)

    def assert_named(self, file: str, warnings: str) -> None:
        self.assertIn(f'"{self.folder.resolve() / file}" is from outside', warnings)

    def test_a_texture_from_outside_is_named(self) -> None:
        photo = self.write("prop2/photo.png", IMAGE)
        (self.folder / "prop").mkdir()
        (self.folder / "prop/link.png").symlink_to(photo)
        (self.folder / "prop/maps").symlink_to(photo.parent)
        escaped = str(photo).replace("/", "%2F")
        names = ["../prop2/photo.png", "link.png", "maps/photo.png", "maps/../prop2/photo.png"]
        for texture in (*names, str(photo), f"file://{photo}", escaped):
            for mesh in self.meshes_naming(texture):
                with self.subTest(texture=texture, mesh=mesh):
                    warnings = self.cook_with_image(mesh)
                    self.assert_named("prop2/photo.png", warnings)

    def test_a_texture_from_inside_is_no_news(self) -> None:
        photo = self.write("prop/maps/photo.png", IMAGE)
        (self.folder / "alias").symlink_to("prop")
        for texture in ("maps/photo.png", "../prop/maps/photo.png", str(photo)):
            for mesh in self.meshes_naming(texture):
                with self.subTest(texture=texture, mesh=mesh):
                    self.assertEqual(self.cook_with_image(mesh.replace("prop", "alias")), "")

    def test_the_folder_is_the_mesh_s_and_not_its_material_library_s(self) -> None:
        self.write("prop/a.obj", samples.textured_obj().replace("my cube", "../lib/a"))
        self.write("lib/a.mtl", "newmtl wood\nmap_Kd photo.png\n")
        self.write("lib/photo.png", IMAGE)
        self.assert_named("lib/photo.png", self.cook_with_image("prop/a.obj"))

    def test_a_buffer_from_outside_is_named(self) -> None:
        document = gltf_with({"bufferView": 2})
        document["buffers"].append({"uri": "../photo.png", "byteLength": len(IMAGE)})
        document["bufferViews"].append({"buffer": 1, "byteLength": len(IMAGE)})
        self.write("prop/a.gltf", json.dumps(document))
        self.write("photo.png", IMAGE)
        self.assert_named("photo.png", self.cook_with_image("prop/a.gltf"))

    def test_names_keep_no_absolute_path(self) -> None:
        uri = "data:image/webp;base64," + base64.b64encode(IMAGE).decode()
        for name, kept in (
            ("/home/ann/oak.png", b"oak.png"),
            ("C:\\Users\\ann\\oak.png", b"oak.png"),
            ("copy of /home/ann/oak", b"oak"),
            ("oak / ash", b"oak / ash"),
        ):
            document = gltf_with({"uri": uri, "name": name})
            document["materials"][0]["name"] = name
            self.kiln("cook", "-o", "a.h5", stdin=json.dumps(document).encode())
            with h5py.File(self.folder / "a.h5") as asset:
                self.assertEqual(asset["surface/materials/name"][0], kept)
                self.assertNotIn(b"ann", asset["surface/textures/name"][0])

    def test_every_command_that_embeds_it_names_it(self) -> None:
        self.write("photo.png", IMAGE)
        self.meshes_naming("../photo.png")
        # Fracture has its own words for shells that intersect, in place of those of cooking.
        nodes = [{"mesh": 0, "children": [1]}, {"mesh": 0, "translation": [0.5, 0.25, 0.125]}]
        two = gltf_with({"uri": "../photo.png"}) | {"nodes": nodes}
        self.write("prop/two.gltf", json.dumps(two))
        self.write(
            "s.yaml",
            "duration: 0.1\nassets: {a: {file: prop/a.obj}}\nbodies: {b: {asset: a}}\n",
        )
        collision = '<collision><geometry><mesh filename="prop/a.obj"/></geometry></collision>'
        self.write("r.urdf", f'<robot name="r"><link name="base">{collision}</link></robot>')
        self.write("robot.yaml", "duration: 0.1\nrobots: {r: {urdf: r.urdf}}\n")
        for command in (
            "cook prop -o out",
            "fracture prop/two.gltf -o a.h5",
            "simulate s.yaml -o r.h5",
            "simulate robot.yaml -o robot.h5",
        ):
            with self.subTest(command):
                self.assert_named("photo.png", self.kiln(*command.split()).stderr)

    def test_a_recording_keeps_no_folder_of_it(self) -> None:
        self.write("my secret plans/photo.png", IMAGE)
        self.meshes_naming("../my secret plans/photo.png")
        scene = "duration: 0.1\nassets: {a: {file: prop/a.ply}}\nbodies: {b: {asset: a}}\n"
        self.write("s.yaml", scene)
        self.kiln("simulate", "s.yaml", "-o", "r.h5")
        self.assertNotIn(b"secret", (self.folder / "r.h5").read_bytes())
