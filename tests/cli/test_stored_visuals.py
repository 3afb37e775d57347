"""A recording is drawn and exported from what it stores, whatever today's kiln would make of its
scene. Each test edits a recording, so that the two differ."""

import json
import re
import shutil

import h5py
import meshio
import numpy as np
from glb import Glb
from harness import ROOT, KilnTest

SAMPLES = ROOT / "tests/data/releases/0.1.0/recordings"
SMALL = ["--size", "96x72", "--frames", 2]

ARM = """
steps: 0
record: {channels: [%s]}
robots:
  arm:
    fixed: true
    euler: [0.2, 0, {uniform: [0.5, 1]}]
    joints:
      "*": {position: {uniform: [0.3, 0.6]}}
      wrist_ry: {limits: [0.1, 2]}
    xml: >
      <robot name="arm"><link name="base"/>
      <link name="a"><collision><geometry><box size="0.3 0.1 0.05"/></geometry></collision></link>
      <link name="b"><collision><geometry><box size="0.3 0.1 0.05"/></geometry></collision></link>
      <link name="c"><collision><geometry><box size="0.3 0.1 0.05"/></geometry></collision></link>
      <joint name="elbow" type="continuous"><parent link="base"/><child link="a"/>
        <origin rpy="0 0.4 0"/><axis xyz="0 1 1"/></joint>
      <joint name="twin" type="continuous"><parent link="a"/><child link="b"/>
        <origin xyz="1 0 0"/><mimic joint="elbow" multiplier="-2" offset="0.1"/></joint>
      <joint name="wrist" type="spherical"><parent link="b"/><child link="c"/>
        <origin xyz="1 0 0"/></joint>
      </robot>
"""


def replace_dataset(run, path, data):
    attributes = dict(run[path].attrs)
    del run[path]
    run.create_dataset(path, data=data).attrs.update(attributes)


def edit_scene(run, *changes):
    """Each change is a pattern and its replacement."""
    text = run["scene/text"][()].decode()
    for pattern, replacement in changes:
        text, count = re.subn(pattern, replacement, text)
        assert count > 0, pattern
    replace_dataset(run, "scene/text", np.bytes_(text.encode()))


class StoredVisualsTest(KilnTest):
    def edited(self, sample):
        """Opens run.h5, a copy of a sample."""
        shutil.copy(SAMPLES / f"{sample}.h5", self.folder / "run.h5")
        return h5py.File(self.folder / "run.h5", "r+")

    def outputs(self, path, *render_options):
        """The bytes of a recording's images, GLB and VTK files, by their names."""
        out = self.folder / "out"
        shutil.rmtree(out, ignore_errors=True)
        images = ["--images", "color,depth,segmentation"]
        self.kiln("render", path, *SMALL, *images, *render_options, "-o", "out/")
        self.kiln("export", path, "-o", "out/run.glb")
        self.kiln("export", path, "-o", "out/run.pvd")
        return {file.name: file.read_bytes() for file in out.rglob("*") if file.is_file()}

    def assert_looks_like(self, sample, *render_options, but=()):
        now = self.outputs("run.h5", *render_options)
        then = self.outputs(SAMPLES / f"{sample}.h5", *render_options)
        self.assertEqual(now.keys(), then.keys())
        differing = [name for name in now if now[name] != then[name]]
        self.assertEqual([name for name in differing if not name.startswith(but)], [])

    def test_soft_bodies_and_particles_keep_their_stored_meshes(self):
        with self.edited("matter") as run:
            edit_scene(run, ("resolution: 0.1", "resolution: 0.04"), ("size: 0.3", "size: 0.5"))
        self.assert_looks_like("matter", "--color", "stress")

    def test_cloths_keep_their_stored_triangles(self):
        with self.edited("cloths") as run:
            edit_scene(run, (r"vertices: \[\d+, \d+\]", "vertices: [2, 3]"))
        self.assert_looks_like("cloths")

    def test_chunks_and_bonds_are_those_of_the_stored_assets(self):
        with self.edited("shatter") as run:
            edit_scene(run, (r"(fracture: [^}]*chunks:) \[?5\]?", r"\1 9"))
        self.assert_looks_like("shatter", "--overlay", "hulls,stress")

    def test_no_random_stream_is_used(self):
        for sample in ("props", "shapes", "travellers"):
            with self.subTest(sample):
                with self.edited(sample) as run:
                    edit_scene(run, (r"(?m)^seed: \d+", "seed: 999"))
                    replace_dataset(run, "scene/sample_keys", run["scene/sample_keys"][:][::-1])
                self.assert_looks_like(sample, "--overlay", "hulls")

    def test_a_size_is_the_stored_sample(self):
        def width(path):
            glb = Glb(self.kiln("export", path, "--format", "glb").stdout)
            (node,) = [node for node in glb.json["nodes"] if node["name"] == "prop/1"]
            shape = glb.json["meshes"][node["mesh"]]["primitives"][0]
            return np.ptp(glb.floats(shape["attributes"]["POSITION"])[::3])

        with self.edited("props") as run:
            run["episodes/samples/bodies.prop/1.scale"][0] *= 3
        self.assertAlmostEqual(width("run.h5") / width(SAMPLES / "props.h5"), 3, places=5)

    def test_columns_are_found_by_name(self):
        with self.edited("travellers") as run:
            for group in ("bodies", "wheels"):
                replace_dataset(run, f"{group}/name", run[f"{group}/name"][:][::-1])
                for name in set(run[group]) - {"name"}:
                    run[group][name][...] = run[group][name][:][:, ::-1]
            names = list(run["bodies/name"].asstr())
        # The legend and the bodies' grids give each body's column.
        self.assert_looks_like("travellers", but=("frames.json", "bodies_"))
        legend = json.loads(self.outputs("run.h5")["frames.json"])["segments"]
        bodies = [entry for entry in legend if entry["group"] == "bodies"]
        self.assertEqual([names[entry["column"]] for entry in bodies], names[::-1])

    def test_links_keep_their_stored_order(self):
        with self.edited("urdf") as run:
            weld = r'<joint name=\\"weld.*?</joint>'
            edit_scene(run, (f"({weld})(.*)(</robot>)", r"\2\1\3"))
        self.assert_looks_like("urdf")

    def test_each_stored_pin_ends_on_its_face(self):
        sample = SAMPLES / "collapse.h5"
        self.kiln("export", sample, "--to", 0, "-o", "run.pvd")
        grid = meshio.read(self.folder / "run_frames/bonds_000000.vtu")
        faces = grid.points[grid.cells[0].data[:, 1]]
        columns = grid.cell_data["bond"][0].ravel()
        is_tower = faces[:, 0] < 1
        with h5py.File(sample) as run:
            bonds = len(run["scene/assets/0/bonds/area"])
            stored = run["destructibles/tower/bond_health"].shape[1]
        self.assertGreater(stored, bonds)
        is_pin = is_tower & (columns >= bonds)
        self.assertEqual(sorted(columns[is_pin]), list(range(bonds, stored)))
        np.testing.assert_allclose(faces[is_pin, 2], 0, atol=1e-6)

    def test_links_start_as_their_joints_say_where_orientations_were_not_recorded(self):
        def corners(channels):
            self.kiln("simulate", self.write("arm.yaml", ARM % channels), "-o", "arm.h5")
            self.kiln("export", "arm.h5", "-o", "arm.pvd")
            return meshio.read(self.folder / "arm_frames/bodies_000000.vtu").points

        recorded = corners("bodies/position, bodies/orientation")
        self.assertEqual(len(recorded), 24)
        np.testing.assert_allclose(corners("bodies/position"), recorded, atol=1e-5)

    def test_an_invalid_episode_leaves_out_a_body_whose_samples_give_no_shape(self):
        with self.edited("props") as run:
            run["episodes/samples/bodies.prop/0.scale"][0] = 0
        self.refused("render", "run.h5", "-o", "run.png", saying="scale is zero")
        with h5py.File(self.folder / "run.h5", "r+") as run:
            run["episodes/status"][0] = b"invalid"
        now, then = (
            json.loads(self.outputs(path)["frames.json"])["segments"]
            for path in ("run.h5", SAMPLES / "props.h5")
        )
        self.assertEqual(now, [entry for entry in then if not entry["name"].startswith("prop/0")])
        self.assertLess(len(now), len(then))

    def test_a_damaged_table_or_sample_is_refused(self):
        for sample, path, value, saying in [
            ("matter", "soft_bodies/cube/cells", -1, "lacks a point"),
            ("matter", "soft_bodies/can/triangles", 10**6, "lacks a point"),
            ("props", "episodes/samples/bodies.prop/0.asset", 99, "none of its"),
            ("props", "episodes/samples/bodies.prop/0.scale", np.nan, "not finite"),
            ("props", "episodes/samples/bodies.prop/0.scale", 1e30, "out of its key's range"),
        ]:
            with self.subTest(path=path, value=value):
                with self.edited(sample) as run:
                    run[path][0] = value
                self.refused("render", "run.h5", "-o", "run.png", saying=saying)
                self.refused("export", "run.h5", "-o", "run.glb", saying=saying)
