"""`kiln export` of a recording, read back by Python's csv, Assimp and meshio."""

import csv
import json
import subprocess
from xml.etree import ElementTree

import h5py
import meshio
import numpy as np
from harness import KilnTest
from run_scenes import DROP, EVERY_SYSTEM


def enclosed_volume(corners):
    return np.linalg.det(corners).sum() / 6


class ExportRunTest(KilnTest):
    def record(self, scene, *options):
        self.write("scene.yaml", scene)
        self.kiln("simulate", "scene.yaml", "-o", "run.h5", *options)
        return self.enterContext(h5py.File(self.folder / "run.h5"))

    def table(self, *options):
        text = self.kiln("export", "run.h5", *options).stdout.decode()
        titles, *rows = csv.reader(text.splitlines(), strict=True)
        return dict(zip(titles, map(np.array, zip(*rows, strict=True)), strict=True))

    def assert_columns(self, table, name, stored):
        columns = np.stack([table[f"{name}_{axis}"] for axis in "xyzw"[: stored.shape[-1]]], -1)
        np.testing.assert_array_equal(columns.astype(stored.dtype).reshape(stored.shape), stored)

    def test_csv_holds_the_stored_numbers_exactly(self):
        run = self.record(DROP, "--set", "record.every=25")
        bodies = self.table()
        self.assertEqual(list(bodies)[:5], ["episode", "step", "time", "name", "position_x"])
        self.assertEqual(list(bodies["name"][:4]), ["ground", "ball", "crate", "ground"])
        for name in ("position", "orientation", "velocity"):
            self.assert_columns(bodies, name, run["bodies"][name])
        contacts = self.table("--part", "contacts")
        self.assert_columns(contacts, "impulse", run["contacts/impulse"])
        names = run["bodies/name"].asstr()[:]
        np.testing.assert_array_equal(contacts["bodies_1"], names[run["contacts/bodies"][:, 1]])
        key = "bodies.ball.position.z"
        drawn = self.table("--part", "episodes")[key]
        np.testing.assert_array_equal(drawn.astype(float), run["episodes/samples"][key])
        few = self.table("--episode", 3, "--every", 2)
        self.assertEqual((set(few["episode"]), list(few["step"][::3])), ({"3"}, ["0", "50", "60"]))
        self.assertEqual(len(self.table("--part", "bodies/inertia")["inertia_xz"]), 15)

    def test_a_name_stays_text_in_csv(self):
        self.record(DROP.replace("  ball:", """  '=1+1,"b"':"""))
        self.assertEqual(self.table()["name"][1], """'=1+1,"b\"""")

    def test_glb_moves_each_chunk_as_recorded(self):
        run = self.record(EVERY_SYSTEM)
        self.kiln("export", "run.h5", "-o", "run.glb")
        command = "assimp export run.glb run.json -fassjson".split()
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        scene = json.loads((self.folder / "run.json").read_text())
        names = list(run["bodies/name"].asstr())
        channels = sorted(scene["animations"][0]["channels"], key=lambda c: names.index(c["name"]))
        self.assertEqual([channel["name"] for channel in channels], names[1:])
        for column, channel in enumerate(channels, 1):
            times, places = zip(*channel["positionkeys"])
            np.testing.assert_allclose(np.array(times) / 1000, run["frames/time"], atol=1e-5)
            x, y, z = run["bodies/position"][:, column].T
            np.testing.assert_allclose(places, np.stack([x, z, -y], 1), atol=1e-4)
            x, y, z, w = run["bodies/orientation"][:, column].T
            turns = np.array([turn for _, turn in channel["rotationkeys"]])
            np.testing.assert_allclose(abs((turns.T * [w, x, z, -y]).sum(0)), 1, atol=1e-4)
        chunks = [mesh for mesh in scene["meshes"] if mesh["name"].startswith("slab/")]
        corners = [np.reshape(mesh["vertices"], (-1, 3))[mesh["faces"]] for mesh in chunks]
        self.assertAlmostEqual(enclosed_volume(np.concatenate(corners)), 0.1, 4)

    def test_vtk_has_a_grid_for_each_frame(self):
        run = self.record(EVERY_SYSTEM)
        self.kiln("export", "run.h5", "--every", 10, "-o", "a&b.pvd")
        sets = ElementTree.parse(self.folder / "a&b.pvd").findall(".//DataSet")
        frames = [0, 10, 20, 23]
        self.assertEqual([float(s.get("timestep")) for s in sets], list(run["frames/time"][frames]))
        for frame, entry in zip(frames, sets):
            grid = meshio.read(self.folder / entry.get("file"))
            corners, body = grid.points[grid.cells_dict["triangle"]], grid.cell_data["body"][0]
            self.assertAlmostEqual(enclosed_volume(corners[body >= 2]), 0.1, 5)
            self.assertTrue((corners[body == 0][..., 2] == 0).all())
            radii = np.linalg.norm(corners[body == 1] - run["bodies/position"][frame, 1], axis=-1)
            np.testing.assert_allclose(radii, 0.1, atol=1e-6)
            velocities = grid.cell_data["velocity"][0]
            np.testing.assert_array_equal(velocities, run["bodies/velocity"][frame][body])

    def test_bad_usage_writes_nothing(self):
        self.record(DROP)
        for options, saying in {
            "-o a.obj": ".csv, .glb, .pvd",
            "--format vtk": "-o run.pvd",
            "--part joints -o a.csv": "bodies, contacts, episodes",
            "--part bodies -o a.glb": "only CSV",
            "--episode 5 -o a.pvd": "0 to 4",
        }.items():
            self.refused("export", "run.h5", *options.split(), saying=saying)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"run.h5", "scene.yaml"})
