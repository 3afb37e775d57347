"""Pictures are read back with Pillow, and held to what their geometry must give."""

import io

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
