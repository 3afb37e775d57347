"""Noisy slices, cutouts, models in pieces, support levels and edited bonds, through the program."""

import itertools
import json
import math

import h5py
import numpy as np
from fracture_checks import FractureCase, boxes_obj

PAGE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">\n{}\n</svg>'
WALL = boxes_obj([((0, 0, 0), (4, 0.5, 2))])  # A unit of the page is 0.1 m, and 0.005 m^3.


class AuthoringCase(FractureCase):
    def setUp(self):
        super().setUp()
        self.write("wall.obj", WALL)

    def cut(self, arguments, parts=1, name="a.h5"):
        """Checks the asset, and returns its report."""
        report = self.report("fracture", *arguments.split(), "-o", name)
        self.check_asset(name, parts)
        return report

    def read(self, path, name="a.h5"):
        with h5py.File(self.folder / name) as file:
            return file[path][:]

    def areas(self, name="a.h5"):
        pairs = map(tuple, self.read("bonds/chunks", name).tolist())
        return dict(zip(pairs, self.read("bonds/area", name)))

    def inner_area(self):
        """Of the cut faces of all chunks."""
        triangles = self.read("chunks/mesh/triangles")[self.read("chunks/mesh/interior") == 1]
        a, b, c = self.read("chunks/mesh/vertices").astype(float)[triangles].swapaxes(0, 1)
        return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2

    def assert_same(self, a, b):
        self.assertEqual((self.folder / a).read_bytes(), (self.folder / b).read_bytes())


class Noise(AuthoringCase):
    def test_a_cut_strays_by_its_noise_and_its_hulls_do_not(self):
        self.cut("wall.obj --slices 2,1,1 --noise 0.1 --noise-size 0.4")
        vertices = self.read("chunks/mesh/vertices")
        cut = vertices[abs(vertices[:, 0] - 2) < 1]
        self.assertLessEqual(abs(cut[:, 0] - 2).max(), 0.1)
        self.assertGreater(np.ptp(cut[cut[:, 1] == 0, 0]), 0.05)  # The crack shows on the outside.
        self.assertEqual(np.ptp(vertices, axis=0).tolist(), [4, 0.5, 2])
        hulls = np.split(self.read("chunks/hulls/vertices"), self.read("chunks/hulls/offset")[1:-1])
        self.assertEqual([(h[:, 0].min(), h[:, 0].max()) for h in hulls], [(0, 2), (2, 4)])

    def test_rough_faces_are_the_bonds(self):
        for seed in range(2):
            self.cut(f"wall.obj --slices 3,2,2 --noise 0.1 --jitter {seed} --seed {seed}")
            self.assertAlmostEqual(2 * sum(self.areas().values()), self.inner_area(), delta=1e-4)
            self.assertGreater(self.inner_area(), 2 * (2 + 8 + 2) * 1.005)

    def test_refusals(self):
        for options, saying in [
            ("--slices 10,1,1 --noise 0.2", "at most 0.176"),
            ("--noise 0.01 --noise-size 1e-4", "limit"),
            ("--noise 0.01 --pattern radial", "only to slices"),
            ("--noise-size 1", "slices with noise"),
        ]:
            self.refused("fracture", "wall.obj", *options.split(), "-o", "a.h5", saying=saying)


class Cutout(AuthoringCase):
    def regions(self, shapes, options=""):
        """Their areas on the page, in rising order."""
        self.write("a.svg", PAGE.format(shapes))
        self.cut(f"wall.obj --cutout a.svg {options}")
        self.assertAlmostEqual(2 * sum(self.areas().values()), self.inner_area(), delta=1e-4)
        return sorted(self.read("chunks/volume")[1:] / 0.005)

    def test_each_region_of_a_drawing_is_one_chunk(self):
        circle = 24 * 25 * math.sin(math.pi / 12) / 2
        for shapes, areas in [
            ('<rect x="5" y="5" width="10" height="4"/>', [40, 760]),
            ('<polygon points="2,2 12,2 12,6 6,6 6,12 2,12"/>', [64, 736]),
            ('<path d="M0 0L40 20M0 20L40 0"/>', [200] * 4),
            ('<path d="m2 2h16v16h-16zm4 4h8v8h-8z"/>', [64, 192, 544]),
            ('<path d="M2 2h6v6H2zM8 8h6v6H8z"/>', [36, 36, 728]),
            ('<circle cx="20" cy="10" r="5"/>', [circle, 800 - circle]),
            ('<path d="M0 20Q10 0 20 20"/>', [131.25, 668.75]),  # 8 chords leave 1/64 of 400/3.
            ('<line x1="25%" x2="25%" y1="-9" y2="90"/><defs><circle r="9"/></defs>', [200, 600]),
            (
                '<g transform="translate(20 10) rotate(30)">'
                '<rect transform="scale(2,3)" width="2" height="2"/></g>',
                [24, 776],
            ),
        ]:
            with self.subTest(shapes):
                np.testing.assert_allclose(self.regions(shapes), areas, rtol=1e-6)

    def test_the_top_of_the_page_is_up_and_tiles_repeat(self):
        self.regions('<rect width="10" height="4"/>')
        np.testing.assert_allclose(self.read("chunks/centroid")[2], [0.5, 0.25, 1.8])
        bricks = self.regions('<path d="M0 0H40M0 10H40M0 0V10M20 10V20"/>', "--tile 1,1")
        np.testing.assert_allclose(bricks, [25] * 4 + [50] * 14)

    def test_random_scribbles_partition_the_wall(self):
        random = np.random.default_rng(1)
        for grid in (5, 0.001) * 3:
            points = np.round(random.uniform([-4, -4], [44, 24], (9, 2)) / grid) * grid
            self.regions(f'<polygon points="{" ".join(map(str, points.ravel()))}"/>')

    def test_lines_along_the_faces_and_through_the_corners_of_a_mesh(self):
        cavity = ((1, 0.125, 1.5), (3, 0.375, 0.5))  # Upside down, so it is inside out.
        self.write("wall.obj", boxes_obj([((0, 0, 0), (4, 0.5, 2)), cavity]))
        for shapes, areas in [
            ('<rect x="10" y="5" width="20" height="10"/>', [50, 50, 600]),
            ('<path d="M0 0L40 20M0 20L40 0"/>', [175] * 4),
            ('<path d="M10 0V5L30 15V20"/>', [350, 350]),
        ]:
            np.testing.assert_allclose(self.regions(shapes), areas, rtol=1e-6)

    def test_a_list_of_points_and_deeper_levels(self):
        self.write("a.txt", "u,v\r\n0.5,0\r\n0.5,1\r\n\r\n# Ends in the open.\n0.1 0.1\n0.2 0.2\n")
        report = self.cut("wall.obj --cutout a.txt --chunks 1,3")
        self.assertEqual(report["chunks"], 6)
        self.assertIn("divide nothing", report["warnings"][0])

    def test_refusals(self):
        for content, saying in [
            (PAGE.format('<path d="M0 0L3"/>'), "a.svg:2: error: a number is needed"),
            (PAGE.format("<use/>"), "unlink clones"),
            (PAGE.format("<g>"), "bad XML"),
            (PAGE.format('<path d="M1 1L3 3"/>'), "divides nothing"),
            ("<svg><rect/></svg>", "viewBox"),
            ("0 0\n1 1 1\n", "a.svg:2: error"),
        ]:
            self.write("a.svg", content)
            self.refused("fracture", "wall.obj", "--cutout", "a.svg", "-o", "a.h5", saying=saying)


class Sites(AuthoringCase):
    def test_a_file_gives_what_the_options_do(self):
        self.cut("wall.obj --site 1,0.25,1 --site 3,0.5,0.5", name="given.h5")
        for content in [
            b"1 0.25 1\n\n3 .5 5e-1  # Last.",
            "\ufeffx,y,z\r\n1,0.25,1\r\n3, 0.5, 0.5\r\n\r\n".encode(),
            "1;0,25;1\n3;0,5;0,5\n".encode("utf-16"),
        ]:
            self.write("sites.csv", content)
            self.cut("wall.obj --sites sites.csv")
            self.assert_same("a.h5", "given.h5")
        self.write("sites.csv", "1 2 3\n4 nan 6\n")
        self.refused("fracture", "wall.obj", "--sites", "sites.csv", saying="sites.csv:2: error")


class Pieces(AuthoringCase):
    def test_a_stack_of_blocks_that_cooking_welded(self):
        corners = np.array(list(itertools.product(range(3), repeat=3)))
        self.write("stack.obj", boxes_obj(zip(corners, corners + 1)))
        self.kiln("cook", "stack.obj", "-o", "stack.h5")
        report = self.cut("stack.h5 --pattern pieces")
        self.assertEqual((report["chunks"], report["bonds"], report["warnings"]), (27, 54, []))
        np.testing.assert_allclose(self.read("bonds/area"), 1, rtol=1e-6)
        ends = self.read("chunks/centroid")[self.read("bonds/chunks")]
        np.testing.assert_allclose(self.read("bonds/normal"), ends[:, 1] - ends[:, 0], atol=1e-6)
        np.testing.assert_allclose(self.read("bonds/centroid"), ends.mean(axis=1), atol=1e-6)
        self.assertEqual(self.cut("stack.h5 --pattern pieces --chunks 1,2")["chunks"], 54)
        self.cut("stack.h5 --chunks 9")

    def test_parts_that_touch_stand_off_or_overlap(self):
        slab = ((0, 0, 0), (4, 4, 1))
        on_top = ((3, 1, 1), (5, 2, 2))
        above = ((0.5, 0.5, 1.01), (1.5, 2.5, 2))
        sunk = ((2, 2.5, 0.75), (3, 3.5, 2))
        self.write("parts.obj", boxes_obj([slab, on_top, above, sunk]))
        report = self.cut("parts.obj --pattern pieces", parts=2)
        self.assertIn("2 groups", report["warnings"][-1])
        self.assertEqual(list(self.areas()), [(1, 2), (1, 4)])
        self.cut("parts.obj --pattern pieces --gap 0.02")
        np.testing.assert_allclose(list(self.areas().values()), [1, 2, 1 + 4 * 0.25], rtol=1e-6)

    def test_exported_chunks_come_back_with_their_bonds(self):
        self.cut("wall.obj --chunks 30", name="cut.h5")
        self.kiln("export", "cut.h5", "-o", "chunks.obj")
        self.cut("chunks.obj --pattern pieces")
        self.kiln("cook", "chunks.obj", "--pieces", "--require-closed", "-o", "cooked.h5")
        self.cut("cooked.h5 --pattern pieces", name="again.h5")
        self.assert_same("a.h5", "again.h5")
        volumes = [np.sort(self.read("chunks/volume", name)) for name in ("a.h5", "cut.h5")]
        np.testing.assert_allclose(*volumes, rtol=1e-4)
        found, cut = (np.sort(self.read("bonds/area", name))[-50:] for name in ("a.h5", "cut.h5"))
        np.testing.assert_allclose(found, cut, atol=2e-3)


class Support(AuthoringCase):
    def test_a_level_has_the_bonds_that_it_would_have_as_leaves(self):
        self.cut("wall.obj --chunks 6", name="flat.h5")
        report = self.cut("wall.obj --chunks 6,3,2 --support-depth 1")
        self.assertEqual((report["chunks"], report["support"]), (36, 6))
        for path in ("chunks", "area", "normal", "centroid", "second_moment"):
            got, expected = (self.read(f"bonds/{path}", name) for name in ("a.h5", "flat.h5"))
            np.testing.assert_allclose(got, expected, atol=1e-6)

    def test_named_chunks_override_the_depth(self):
        for options, support in [
            ("--support 1", [1, 6, 7, 8, 9]),
            ("--support-depth 1 --support 7", [1, 3, 6, 7]),
            ("--support-depth 0", [0]),
        ]:
            self.cut(f"wall.obj --chunks 3,2 {options}")
            self.assertEqual(np.flatnonzero(self.read("chunks/support")).tolist(), support)

    def test_a_fractured_asset_keeps_its_chunks(self):
        self.cut("wall.obj --chunks 3,2", name="leaves.h5")
        self.cut("wall.obj --chunks 3,2 --support-depth 1", name="direct.h5")
        self.cut("leaves.h5 --support-depth 1")
        self.assert_same("a.h5", "direct.h5")
        for arguments, saying in [
            ("a.h5 --support-depth 2", "cut it again"),
            ("leaves.h5 --support-depth 3", "deepest"),
            ("leaves.h5 --support 1,4", "a part of it"),
            ("leaves.h5 --support 10", "0 to 9"),
        ]:
            self.refused("fracture", *arguments.split(), "-o", "b.h5", saying=saying)


class Bonds(AuthoringCase):
    def setUp(self):
        super().setUp()
        self.cut("wall.obj --slices 4,1,1", name="beam.h5")

    def test_an_unedited_graph_changes_nothing(self):
        self.cut("wall.obj --chunks 5,4", name="cut.h5")
        self.kiln("export", "cut.h5", "-o", "bonds.json")
        graph = json.loads((self.folder / "bonds.json").read_text())
        listed = {tuple(bond["chunks"]): bond["area"] for bond in graph["bonds"]}
        self.assertEqual(listed, self.areas("cut.h5"))
        self.write("bonds.json", json.dumps(graph, indent="\t").encode("utf-16"))
        for source in ("cut.h5", "wall.obj --chunks 5,4"):
            self.cut(f"{source} --bonds bonds.json")
            self.assert_same("a.h5", "cut.h5")

    def test_dot_has_a_node_a_chunk_and_an_edge_a_bond(self):
        lines = self.kiln("export", "beam.h5", "--format", "dot").stdout.decode().splitlines()
        names = [line.split("[")[0].strip() for line in lines]
        self.assertEqual(names, ["graph bonds {", *"1234", "1 -- 2", "2 -- 3", "3 -- 4", "}"])

    def test_bonds_are_removed_resized_and_added(self):
        edits = '{"bonds": [{"chunks": [2, 1], "area": 0.25},\n{"chunks": [1, 4], "area": 9},\n]}'
        self.write("bonds.json", edits)
        report = self.cut("beam.h5 --bonds bonds.json", parts=2)
        self.assertIn("2 groups", report["warnings"][0])
        self.assertEqual(self.areas(), {(1, 2): 0.25, (1, 4): 9})
        np.testing.assert_allclose(self.read("bonds/normal"), [[1, 0, 0]] * 2, atol=1e-12)
        moments = self.read("bonds/second_moment")[:, 2, 2]
        np.testing.assert_allclose(moments, [0.25 * 1**3 / 12, 3**4 / 12])

    def test_refusals_name_the_line(self):
        for bond, saying in [
            ('{"chunks": [0, 1]}', "no support chunk 0"),
            ('{"chunks": [2, 2]}', "itself"),
            ('{"chunks": [2, 1]}', "on line 1"),
            ('{"chunks": [1, 3]}', '"area"'),
            ('{"chunks": [2, 3], "area": 0}', "above 0"),
            ('{"chunks": [2, 3], "aera": 1}', '"aera"'),
            ('{"chunks": [2, 3], "normal": [0, 0, 0]}', "no direction"),
        ]:
            self.write("b.json", f'{{"bonds": [{{"chunks": [1, 2]}},\n{bond}]}}')
            result = self.refused("fracture", "beam.h5", "--bonds", "b.json", saying=saying)
            self.assertIn("b.json:2:", result.stderr)
        self.kiln("export", "beam.h5", "-o", "b.json", "--force")
        self.refused("fracture", "wall.obj", "--bonds", "b.json", saying="asset of 5 chunks")


class Scenes(AuthoringCase):
    def test_keys_give_what_the_options_do(self):
        self.write("in/sites.txt", "1 0 1\n2 0 1\n3 0 0\n")
        self.write("in/a.svg", PAGE.format('<circle cx="20" cy="10" r="5"/>'))
        self.write("in/bonds.json", '{"bonds": [{"chunks": [1, 2], "area": 0.5}]}')
        self.cut("wall.obj --slices 2,1,1", name="in/halves.h5")
        for source, options, keys in [
            ("wall.obj", "--sites in/sites.txt", "sites_file: sites.txt"),
            ("wall.obj", "--cutout in/a.svg --tile 2,1", "cutout: a.svg, tile: [2, 1]"),
            ("wall.obj", "--noise 0.05 --noise-size 1", "noise: 0.05, noise_size: 1"),
            ("wall.obj", "--pattern pieces --gap 0.1", "pattern: pieces, gap: 0.1"),
            ("wall.obj", "--chunks 3,2 --support 2", "chunks: [3, 2], support: [2]"),
            ("wall.obj", "--chunks 3,2 --support-depth 1", "chunks: [3, 2], support_depth: 1"),
            ("in/halves.h5", "--bonds in/bonds.json", "bonds: bonds.json"),
        ]:
            with self.subTest(keys):
                self.cut(f"{source} {options}")
                self.write(
                    "in/scene.yaml",
                    f"steps: 1\nassets: {{wall: {{file: ../{source}, fracture: {{{keys}}}}}}}\n"
                    "bodies: {wall: {asset: wall}}\n",
                )
                self.kiln("simulate", "in/scene.yaml", "-o", "run.h5")
                self.kiln("replay", "run.h5")
                for path in ("chunks/volume", "chunks/support", "bonds/area"):
                    stored = self.read(f"scene/assets/0/{path}", "run.h5")
                    np.testing.assert_array_equal(stored, self.read(path))
