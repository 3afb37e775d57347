"""Pictures are read back with Pillow, and held to what their geometry must give."""

import io

import h5py
import numpy as np
from PIL import Image

from harness import ROOT, KilnTest

ARCH = ROOT / "configs" / "meshes" / "arch.obj"
SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"


def colorful(pixels):
    """Ground, sky, static bodies and labels are all nearly grey."""
    return np.ptp(pixels, axis=2) > 45


class RenderTest(KilnTest):
    def picture(self, *arguments, **more):
        png = self.kiln("render", *arguments, **more).stdout
        return np.asarray(Image.open(io.BytesIO(png))).astype(int)


class Assets(RenderTest):
    def test_a_square_from_above_fills_its_share_and_its_open_edges_are_red(self):
        asset = self.kiln("cook", stdin=(SQUARE + "f 1 2 3 4\n").encode()).stdout
        pixels = self.picture("--size", "400x300", "--view", "0,0,1", stdin=asset)
        self.assertEqual(pixels.shape, (300, 400, 3))
        half_without_label = colorful(pixels[150:]).sum()
        self.assertAlmostEqual((2 * half_without_label) ** 0.5, 0.88 * 300, delta=2)
        self.assertLess(pixels[150, 68, 1], 80)
        self.assertGreater(pixels[150, 80, 1], 130)

    def test_a_texture_is_the_right_way_up(self):
        texture = Image.new("RGB", (2, 2), "blue")
        texture.putpixel((0, 0), (0, 255, 0))
        texture.save(self.folder / "paint.png")
        self.write("a.mtl", "newmtl paint\nKd 1 1 1\nmap_Kd paint.png\n")
        uvs = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3 4/4\n"
        self.kiln("cook", self.write("a.obj", "mtllib a.mtl\n" + SQUARE + uvs), "-o", "a.h5")
        strongest = self.picture("a.h5", "--size", "100x100", "--view", "0,0,1").argmax(axis=2)
        self.assertEqual(strongest[30::40, 30::40].tolist(), [[1, 2], [2, 2]])

    def test_each_part_has_its_own_picture_on_any_thread_count(self):
        self.kiln("cook", ARCH, "--tets", 0.2, "--hulls", 4, "-o", "a.h5")
        self.kiln("fracture", "a.h5", "--chunks", 8, "-o", "b.h5")
        seen = set()
        for part in ("mesh", "hulls", "tets", "chunks"):
            file = "b.h5" if part == "chunks" else "a.h5"
            one, three = (self.picture(file, "--show", part, "--size", "120x90", "--threads", count)
                          for count in (1, 3))
            np.testing.assert_array_equal(one, three)
            self.assertGreater(colorful(one).mean(), 0.08)
            seen.add(one[20:].tobytes())
        self.assertEqual(len(seen), 4)

    def test_what_cannot_be_drawn_is_refused_with_a_remedy(self):
        self.kiln("cook", ARCH, "--hulls", 0, "-o", "a.h5")
        for part, remedy in [("hulls", "--hulls"), ("tets", "--tets"), ("chunks", "kiln fracture")]:
            self.refused("render", "a.h5", "--show", part, saying=remedy)
        self.refused("render", "a.h5", "-o", "a.h5", saying="would replace the input")
        self.refused("render", "a.h5", "--size", "9000x10", saying="at most 8192")
        self.refused("render", "a.h5", "--frames", 3, saying="no episodes or frames")
        self.refused("render", ARCH, saying="kiln cook MESH | kiln render")


GLIDE = """
steps: 60
episodes: 2
gravity: [0, 0, 0]
bodies:
  ground: {type: static, shape: {type: plane}}
  ball: {shape: {type: sphere, radius: {uniform: [0.3, 0.6]}}, position: [0, 0, 1],
         velocity: [3, 0, 0]}
"""


class Recordings(RenderTest):
    def simulate(self, scene):
        self.kiln("simulate", self.write("scene.yaml", scene), "-o", "run.h5")

    def balls_from_above(self, *arguments):
        """The middle and the radius of the ball in each of three frames, in pixels."""
        sheet = colorful(self.picture("run.h5", "--frames", 3, "--size", "200x100",
                                      "--view", "0,0,1", *arguments))
        self.assertEqual(sheet.shape, (100, 3 * 200 + 2 * 4))
        frames = [sheet[:, 204 * index:204 * index + 200] for index in range(3)]
        return [(np.nonzero(frame)[1].mean(), (frame.sum() / np.pi) ** 0.5) for frame in frames]

    def test_a_gliding_ball_has_the_place_and_the_size_that_its_episode_drew(self):
        self.simulate(GLIDE)
        with h5py.File(self.folder / "run.h5") as run:
            radii = run["episodes/samples/bodies.ball.shape.radius"][:]
        for episode, radius in enumerate(radii):
            first, middle, last = self.balls_from_above("--episode", episode)
            pixels_per_metre = (last[0] - first[0]) / 3
            self.assertAlmostEqual(middle[0], 100, delta=1)
            self.assertAlmostEqual(middle[1], radius * pixels_per_metre, delta=1)

    def test_frames_follow_the_motion_and_end_with_the_last(self):
        self.simulate(GLIDE.replace("steps: 60", "steps: 600").replace("[3, 0, 0]", "[0, 0, 0]")
                      .replace("gravity: [0, 0, 0]", ""))
        steps = self.report("render", "run.h5", "--size", "32x24", "-o", "a.png")["steps"]
        self.assertEqual((len(steps), steps[0], steps[-1]), (9, 0, 600))
        self.assertLess(steps[-2], 30)  # The fall takes under 0.4 s.

    def test_a_recording_of_some_bodies_draws_those(self):
        other = "  other: {shape: {type: box, size: [1, 1, 1]}, position: [1, 0, 3]}\n"
        self.simulate(GLIDE)
        alone = self.balls_from_above()
        self.simulate(GLIDE + other + "record: {bodies: [ball]}\n")
        self.assertEqual(self.balls_from_above(), alone)

    def test_what_cannot_be_drawn_is_refused_with_a_remedy(self):
        self.simulate(GLIDE + "record: {channels: [bodies/velocity]}\n")
        self.refused("render", "run.h5", saying="add bodies/position")
        self.refused("render", "run.h5", "--episode", 2, saying="run from 0 to 1")
        self.refused("render", "run.h5", "--show", "mesh", saying="are for assets")
        self.simulate(GLIDE)
        self.refused("render", "run.h5", "--size", "8000x8000", saying="fewer --frames")
