"""Folders of frames, GIFs, cameras and overlays, held to closed forms and to the recording."""

import json

import h5py
import numpy as np
from PIL import Image, ImageSequence

from harness import ROOT, KilnTest
from run_scenes import EVERY_DEFORMABLE

STILL_LIFE = """
steps: 30
dt: 1/60
gravity: [0, 0, 0]
bodies:
  ground: {type: static, shape: plane}
  'b"all': {shape: {type: sphere, radius: 0.5}, position: [0, 0, 1], velocity: [1, 0, 0]}
  crate: {shape: {type: box, size: [1, 1, 1]}, position: [-1.5, 0.5, 0.6], euler: [0, 0, 30 deg]}
"""
CAMERA = ("--eye", "1,-5,2", "--target", "0,0,1", "--fov", "60deg", "--size", "96x72")

# A beam of three cubes, held at its left end, and a ball at rest on the ground.
BEAM = """
steps: 3
assets:
  beam: {shape: {type: box, size: [3, 1, 1]}, fracture: {pattern: slice, slices: [3, 1, 1]}}
bodies:
  ground: {type: static, shape: plane}
  beam: {asset: beam, position: [0, 0, 2], pin: {min: [-2, -1, 0], max: [-1.499, 1, 3]}}
  ball: {shape: {type: sphere, radius: 0.5}, position: [0.7, 0, 0.5]}
"""


class Frames:
    """A folder that `render` wrote, read as its manual says."""

    def __init__(self, folder):
        self.folder = folder
        self.index = json.loads((folder / "frames.json").read_text())
        self.intrinsics = np.array(self.index["camera"]["intrinsics"])
        pose = np.array(self.index["camera"]["world_from_camera"])
        self.turn, self.eye = pose[:3, :3], pose[:3, 3]
        self.ids = {segment["name"]: segment["id"] for segment in self.index["segments"]}

    def image(self, kind, number=-1):
        path = self.folder / self.index["frames"][number][kind]
        return np.load(path) if kind == "depth" else np.asarray(Image.open(path)).astype(int)

    def points(self, name, number=-1):
        """Where in the world the pixels of one thing lie."""
        rows, columns = np.nonzero(self.image("segmentation", number) == self.ids[name])
        rays = np.linalg.solve(self.intrinsics, [columns, rows, np.ones(len(rows))])
        return (self.turn @ (rays * self.image("depth", number)[rows, columns])).T + self.eye

    def pixel(self, point):
        u, v, w = self.intrinsics @ self.turn.T @ (point - self.eye)
        return round(v / w), round(u / w)


class FramesTest(KilnTest):
    def record(self, scene, *options):
        self.kiln("simulate", self.write("scene.yaml", scene), "-o", "run.h5", *options)
        return self.enterContext(h5py.File(self.folder / "run.h5"))

    def frames(self, *options, images="depth,segmentation", file="run.h5"):
        self.kiln("render", file, "--images", images, "-o", "set/", *options)
        return Frames(self.folder / "set")


class Datasets(FramesTest):
    def test_depth_and_camera_put_every_pixel_on_its_body(self):
        self.record(STILL_LIFE)
        frames = self.frames(*CAMERA, "--from", 10, "--to", 25, "--every", 10,
                             images="depth,depth_mm,segmentation")
        self.assertEqual([frame["step"] for frame in frames.index["frames"]], [10, 20, 25])
        self.assertAlmostEqual(frames.intrinsics[0, 0], 48 / np.tan(np.pi / 6))
        np.testing.assert_allclose(frames.eye, [1, -5, 2])
        for number, frame in enumerate(frames.index["frames"]):
            ball = frames.points('b"all', number) - [frame["time"], 0, 1]
            np.testing.assert_allclose(np.linalg.norm(ball, axis=1), 0.5, atol=1e-5)
        # Near the axis, a ball covers a disc of radius f tan(asin(r / distance)).
        distance = np.linalg.norm(frames.eye - [25 / 60, 0, 1])
        disc = np.pi * (frames.intrinsics[0, 0] * np.tan(np.arcsin(0.5 / distance))) ** 2
        self.assertAlmostEqual(len(ball), disc, delta=0.04 * disc)
        c, s = np.cos(np.pi / 6), np.sin(np.pi / 6)
        crate = (frames.points("crate") - [-1.5, 0.5, 0.6]) @ [[c, -s, 0], [s, c, 0], [0, 0, 1]]
        self.assertGreater(len(crate), 100)
        np.testing.assert_allclose(abs(crate).max(axis=1), 0.5, atol=1e-5)
        np.testing.assert_allclose(frames.points("ground")[:, 2], 0, atol=1e-5)

        depth = frames.image("depth")
        self.assertEqual((depth.shape, depth.dtype, depth[0, 0]), ((72, 96), np.float32, 0))
        np.testing.assert_array_equal(depth == 0, frames.image("segmentation") == 0)
        np.testing.assert_allclose(frames.image("depth_mm"), depth * 1000 * (depth < 65.5355),
                                   atol=0.51)

    def test_a_target_alone_is_in_the_middle_and_the_report_repeats_the_camera(self):
        self.record(STILL_LIFE)
        size = ("--size", "65x49", "--frames", 1)
        self.assertEqual(self.frames("--target", "2,1,0", *size).pixel([2, 1, 0]), (24, 32))
        camera = self.report("render", "run.h5", *size, "--images", "depth", "-o", "a/")["camera"]
        given = [f"--{key}={','.join(map(str, np.ravel(value)))}" for key, value in camera.items()]
        np.testing.assert_allclose(self.frames(*size, *given).image("depth"),
                                   Frames(self.folder / "a").image("depth"), rtol=1e-5)

    def test_ids_stay_when_bodies_are_left_out_of_the_recording(self):
        self.record(STILL_LIFE, "--set", "record.bodies=[crate]")
        frames = self.frames(*CAMERA, "--frames", 1)
        self.assertEqual(frames.index["segments"][2],
                         {"id": 3, "name": "crate", "group": "bodies", "column": 0})
        self.assertEqual(set(frames.image("segmentation").flat), {0, 1, 3})

    def test_deformables_have_depth_and_ids(self):
        run = self.record(EVERY_DEFORMABLE)
        frames = self.frames("--size", "160x120", "--to", 0)
        np.testing.assert_allclose(frames.points("sheet")[:, 2], 0.3, atol=1e-5)
        jelly = abs(frames.points("jelly") - [0.5, 0, 0.1]).max(axis=1)
        np.testing.assert_allclose(jelly, 0.1, atol=1e-5)
        drops = frames.points("water")[:, None] - run["particles/water/position"][0]
        np.testing.assert_allclose(np.linalg.norm(drops, axis=2).min(axis=1), 0.025, atol=1e-5)

    def test_an_exploded_asset_has_an_id_for_each_chunk(self):
        self.kiln("fracture", ROOT / "configs/meshes/arch.obj", "--chunks", 4, "-o", "a.h5")
        with h5py.File(self.folder / "a.h5") as asset:
            vertices, offset = asset["chunks/mesh/vertices"][:], asset["chunks/mesh/vertex_offset"]
            centroids, offset = asset["chunks/centroid"][:], offset[:]
        frames = self.frames("--explode", 2, "--size", "120x90", file="a.h5")
        for chunk in range(1, len(centroids)):
            home = frames.points(f"chunk/{chunk}") - 2 * (centroids[chunk] - centroids[0])
            own = vertices[offset[chunk]:offset[chunk + 1]]
            self.assertTrue(len(home) and (home >= own.min(0) - 1e-4).all())
            self.assertTrue((home <= own.max(0) + 1e-4).all())

    def test_a_shorter_series_replaces_a_longer_and_a_failure_replaces_nothing(self):
        self.record(STILL_LIFE)
        self.write("set/notes.txt", "mine")

        def contents():
            return {path.name: path.read_bytes() for path in (self.folder / "set").iterdir()}

        for count in (3, 2):
            self.frames("--size", "16x16", "--frames", count, images="color")
        before = contents()
        self.assertEqual(sorted(before),
                         ["color_000000.png", "color_000001.png", "frames.json", "notes.txt"])
        (self.folder / "set/color_000002.png").mkdir()
        self.refused("render", "run.h5", "--size", "20x20", "-o", "set", saying="is in the way")
        (self.folder / "set/color_000002.png").rmdir()
        self.assertEqual(contents(), before)

    def test_bad_usage_writes_nothing(self):
        self.record(STILL_LIFE, "--set", "record.contacts=false")
        for options, saying in {
            "-o a.jpg": "end the name in .png or .gif",
            "--format frames": "-o FOLDER/",
            "--format frames -o scene.yaml": "a folder is needed",
            "--images depth -o a.png": "-o FOLDER/",
            "--images colour -o a/": "one of color, depth",
            "--speed 2 -o a.png": "for a GIF",
            "--fov 60": "write 60deg",
            "--eye 1,1,1 --target 1,1,1 -o a/": "different points",
            "--eye 1,1,1 --view 0,0,1": "leave out --view",
            "--from 31 -o a.gif": "steps 0 to 30",
            "--from 5 --to 4": "swap them",
            "--overlay contacts -o a/": "record.contacts",
            "--overlay bonds": "no fractured body",
            "--overlay stress": "record: [stress]",
        }.items():
            self.refused("render", "run.h5", *options.split(), saying=saying)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"run.h5", "scene.yaml"})


class Gifs(FramesTest):
    def play(self, *options):
        self.kiln("render", "run.h5", "--no-labels", "-o", "a.gif", *options)
        with Image.open(self.folder / "a.gif") as gif:
            self.assertEqual(gif.info["loop"], 0)
            return zip(*[(np.asarray(frame.convert("RGB")).astype(int), frame.info["duration"])
                         for frame in ImageSequence.Iterator(gif)])

    def test_a_gif_shows_the_frames_at_their_times(self):
        self.record(STILL_LIFE)
        pictures, delays = self.play(*CAMERA, "--every", 12, "--speed", 0.5)
        self.assertEqual(delays, (400, 400, 200, 1000))
        frames = self.frames(*CAMERA, "--every", 12, images="color")
        for number, picture in enumerate(pictures):
            error = abs(picture - frames.image("color", number))
            self.assertLess(error.mean(), 1)
            self.assertLess(error.max(), 16)

    def test_by_default_it_plays_in_real_time_at_30_frames_a_second(self):
        self.record(STILL_LIFE)
        _, delays = self.play("--size", "16x16")
        self.assertEqual((len(delays), sum(delays[:-1])), (16, 500))


class Overlays(FramesTest):
    def overlaid(self, *overlay):
        """The last frame from the front, where the overlay changed it, and the folder."""
        view = ("--eye", "0,-7,1.5", "--target", "0,0,1.2", "--size", "160x120", "--frames", 1)
        plain = self.frames(*view, images="color").image("color")
        frames = self.frames(*view, "--overlay", *overlay, images="color")
        return frames.image("color"), (frames.image("color") != plain).any(axis=2), frames

    def test_a_contact_is_marked_where_the_ball_meets_the_ground(self):
        self.record(BEAM)
        picture, changed, frames = self.overlaid("contacts")
        row, column = frames.pixel([0.7, 0, 0])
        self.assertLess(picture[row, column, 1], 30)
        self.assertLessEqual(abs(np.nonzero(changed)[1] - column).max(), 2)

    def test_bonds_join_the_middles_of_chunks_and_hulls_follow_their_edges(self):
        self.record(BEAM)
        _, changed, frames = self.overlaid("bonds")
        row, left = frames.pixel([-1.5, 0, 2])
        right = frames.pixel([1, 0, 2])[1]
        self.assertTrue(changed[row, left:right].all())
        changed[row - 2:row + 3, left - 2:right + 3] = False
        self.assertFalse(changed.any())
        _, changed, frames = self.overlaid("hulls")
        self.assertTrue(changed[frames.pixel([0.5, -0.5, 2])])
        self.assertFalse(changed[frames.pixel([0, -0.5, 2])])

    def test_stress_is_warmer_at_the_root_of_a_beam(self):
        self.record(BEAM)
        picture, _, frames = self.overlaid("stress")
        root, tip = (picture[frames.pixel([x, 0, 2])] for x in (-1.3, 0.5))
        # 3 rho g L^2 / h is 9% of the strength at the root, and 1% at the last bond.
        np.testing.assert_allclose(root, (240, 200, 62), atol=25)
        np.testing.assert_allclose(tip, (118, 190, 110), atol=25)
