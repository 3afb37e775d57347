"""Scenes and action tables as people type and save them."""

from harness import ROOT, KilnTest

CLEAN = """\
steps: 3
dt: 0.001
solver: {sleep: true}
assets:
  cube: {file: meshes/cube.obj}
bodies:
  a: {asset: cube, mass: 2, position: [0, 0, 1]}
  b: {asset: cube, mass: 2, position: [3, 0, 1], velocity: [1, 0, 0]}
"""
MERGED = CLEAN.replace("a: {", "a: &a {").replace("b: {asset: cube, mass: 2", "b: {<<: *a")
BOX = "steps: 1\nbodies:\n  a:\n    shape: {type: box, size: 1}\n"
PUSHED = BOX + "actions: {push: {input: bodies.a.force.x, file: a.csv}}\n"


class TypedScenes(KilnTest):
    def setUp(self):
        super().setUp()
        self.write("meshes/cube.obj", (ROOT / "tests/data/meshes/cube.obj").read_bytes())

    def hash_of(self, scene, *options):
        return self.report("simulate", self.write("a.yaml", scene), *options, "-o", "a.h5")["hash"]

    def test_each_form_gives_the_bits_of_the_clean_one(self):
        clean = self.hash_of(CLEAN)
        self.assertNotEqual(self.hash_of(CLEAN.replace("0.001", "0.002")), clean)
        windows = CLEAN.replace("\n", "\r\n").replace("meshes/", ".\\meshes\\")
        for scene in [
            windows.encode("utf-8-sig"),
            windows.encode("utf-16"),
            windows.encode("utf-16-be"),
            MERGED,
            CLEAN.replace("0.001", "1e-3").replace("true", "yes"),
            CLEAN.replace("[0, 0, 1]", "[0,0,\t1.]"),
        ]:
            with self.subTest(scene):
                self.assertEqual(self.hash_of(scene), clean)

    def test_each_mistake_is_named_on_its_line(self):
        for line, cause in [
            ("\tmass: 2", "indented with a tab"),
            ("    mass: 2,5", "decimal point, not a comma"),
            ("    euler:\n     - 0\n     - 0\n     - 1,5 deg", "1.5 deg"),
            ("    position: [0, 0, 1,5]", "decimal comma"),
            ("    position: [0; 0; 1,5]", "not semicolons"),
            ("    material: {friction: 0,5}", "decimal comma"),
            ("    mass: {uniform: [0,5, 1]}", "decimal comma"),
            ("    mass: {choice: [1,5, 2,5]}", "decimal comma"),
            ("episodes: 1,000", "no comma"),
            ("    Mass: 2", "'mass'? Letter case"),
            ("    type: Static", "'static'? Letter case"),
            ("    orientation: Random", "'random'? Letter case"),
            ("    euler: [0, 0, 30 DEG]", "'30 deg'? Letter case"),
            ("    material: {Choice: [{density: 1}]}", "'choice'? Letter case"),
            ("joints: {j: {type: ball, bodies: [World, a]}}", "'world'? Letter case"),
            ("assets: {c: {file: Meshes\\Cube.OBJ}}", "'meshes/cube.obj'? Letter case"),
            ("assets: {c: {file: C:\\cube.obj}}", "Windows drives"),
            ('assets: {c: {file: "meshes\\table.obj"}}', "single quotes"),
            ("solver: *fast", "no anchor of this name"),
            ("solver: {<<: {}, <<: {}}", "[*first, *second]"),
        ]:
            with self.subTest(line):
                self.write("a.yaml", BOX + line + "\n")
                result = self.refused("simulate", "a.yaml", "-o", "a.h5", saying=cause)
                self.assertIn("a.yaml:%d:" % (5 + line.count("\n")), result.stderr)

    def test_lists_that_cannot_hold_a_decimal_comma_are_read(self):
        for numbers in ["1,2", "1,2,3", "1, 2, 3", "1,2, 3.5"]:
            self.hash_of(BOX + "    mass: {choice: [%s]}" % numbers)

    def test_an_action_table_from_a_spreadsheet(self):
        self.write("a.csv", "time,force\n0,1.5\n0.05,3\n")
        clean = self.hash_of(PUSHED, "--set", "steps=6")
        self.write("a.csv", "sep=;\r\nTime;Force\r\n0;1,5\r\n0,05;3\r\n")
        self.assertEqual(self.hash_of(PUSHED, "--set", "steps=6"), clean)
        self.write("a.csv", "time,force\n0,1.5\n#N/A,3\n")
        self.refused("simulate", "a.yaml", "-o", "a.h5", saying="a.csv:3: error: column 1 is '#N")
