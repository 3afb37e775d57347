"""URDFs with the habits and faults of published ones."""

import re

import h5py
import numpy as np
from harness import ROOT
from numpy.testing import assert_allclose
from recordings import GROUND, G, of_body
from robot_runs import RobotTest, joint, link, slider, urdf

CUBE = (ROOT / "tests/data/meshes/cube.obj").read_bytes()
BOX = 'box size="0.5 0.3 0.2"'  # 30 kg of water
ENDS = '<limit lower="-1" upper="1"/>'


def pendulum(more=ENDS, kind="revolute"):
    arm = link("arm", 1, "0.5 0 0")
    return urdf(link("world"), arm, joint("hinge", kind, "world", "arm", more=more))


class UrdfTest(RobotTest):
    def warnings_of(self, robot, **scene):
        path = self.scene(robot, **{"steps": 0, **scene})
        return self.report("simulate", path, "-o", "run.h5")["warnings"]

    def assert_warns(self, robot, *sayings, **scene):
        text = "\n".join(self.warnings_of(robot, **scene))
        for saying in sayings:
            self.assertIn(saying, text)


class Masses(UrdfTest):
    def test_a_link_with_no_inertial_is_massless_if_welded_to_one_with_a_mass(self):
        xml = urdf(
            link("base", shape=BOX),
            link("frame"),
            link("weight", 2),
            link("cover", shape=BOX),
            link("door", shape=BOX),
            link("handle", 0),
            joint("a", "fixed", "base", "frame"),
            joint("b", "fixed", "frame", "weight"),
            joint("c", "fixed", "base", "cover"),
            joint("d", "continuous", "base", "door"),
            joint("e", "fixed", "door", "handle"),
        )
        run = self.run_robot({"xml": xml}, steps=0)
        assert_allclose(run["bodies/mass"][0], [0, 0, 2, 0, 30, 0], rtol=1e-6)
        run = self.run_robot({"xml": xml, "links": {"cover": {"mass": 12}}}, steps=0)
        assert_allclose(np.diag(run["bodies/inertia"][0, 3]), [0.13, 0.29, 0.34], rtol=1e-5)

    def test_a_massless_link_carries_the_robot(self):
        xml = urdf(link("base", shape=BOX), link("load", 2), joint("a", "fixed", "base", "load"))
        touch = {"touch": {"type": "contact", "body": "r/base"}}
        robot = {"xml": xml, "position": [0, 0, 0.15]}
        run = self.run_robot(robot, bodies=GROUND, sensors=touch, duration=1)
        self.assertAlmostEqual(of_body(run, "position", "r/base")[-1, 2], 0.1, delta=1e-3)
        self.assertAlmostEqual(run["sensors/touch/force"][-1, 2], 2 * G, delta=0.01)

    def test_an_impossible_inertia_becomes_the_nearest_possible_one(self):
        turn = np.array([[2, 3, 6], [3, -6, 2], [6, 2, -3]]) / 7
        for given, nearest in [
            ((1, 1, 5), (2, 2, 4)),  # Onto the plane a + b = c, along its normal.
            ((0, 0, 3e-6), (1e-6, 1e-6, 2e-6)),
            ((-1, 6, 11), (1, 8, 9)),
            ((-3, 1, 3), (0.002, 2, 2)),  # A line, and so given a width.
            ((-1, -2, -3), (0, 0, 0)),
            ((-1e-35, 0, 1e-35), (0, 0, 0)),
        ]:
            with self.subTest(given):
                tensor = turn @ np.diag(given) @ turn.T
                entries = " ".join(
                    f'i{"xyz"[i]}{"xyz"[j]}="{tensor[i, j]:.17g}"'
                    for i, j in zip(*np.triu_indices(3))
                )
                xml = re.sub("<inertia [^>]*>", f"<inertia {entries}/>", slider(more=ENDS))
                self.assert_warns({"xml": xml}, "link 'cart': impossible inertia")
                found = self.recording()["bodies/inertia"][0, 1]
                assert_allclose(found, turn @ np.diag(nearest) @ turn.T, atol=1e-4 * max(nearest))

    def test_one_warning_names_every_repaired_link(self):
        links = [link(name, 1, inertia=(1, 1, z)) for name, z in [("a", 3), ("b", 2), ("c", 4)]]
        xml = urdf(*links, joint("j", "fixed", "a", "b"), joint("k", "fixed", "a", "c"))
        (warning,) = self.warnings_of({"xml": xml})
        self.assertIn(":2: links 'a', 'c': impossible inertia", warning)
        assert_allclose(self.recording()["bodies/inertia"][0, 1], np.diag([1, 1, 2]))


class Origins(UrdfTest):
    XML = urdf(
        link("base", 1),
        link("arm", 2, "0.1 0.2 0.3", (1, 2, 2.5), BOX, rpy="0.3 0 2"),
        joint("hinge", "continuous", "base", "arm", at='0 0 1" rpy="0.3 0 2'),
    )

    def test_a_quaternion_turns_joints_inertias_and_shapes_as_rpy_does(self):
        expected = self.run_robot({"xml": self.XML}, bodies=GROUND, steps=40)
        self.assertGreater(len(expected["contacts/step"]), 0)
        (cr, cy), (sr, sy) = np.cos([0.15, 1]), np.sin([0.15, 1])  # Of half the roll and yaw.
        for length in (1, -2):
            xyzw = np.array([sr * cy, sr * sy, cr * sy, cr * cy]) * length
            xml = self.XML.replace('rpy="0.3 0 2"', 'quat_xyzw="{} {} {} {}"'.format(*xyzw))
            run = self.run_robot({"xml": xml}, bodies=GROUND, steps=40)
            for name in ("bodies/position", "bodies/inertia", "contacts/position"):
                assert_allclose(run[name], expected[name], atol=1e-4)

    def test_a_faulty_quaternion_is_refused_except_in_a_recording(self):
        for attribute, saying in [
            ('quat_xyzw="0 0 1"', "four numbers"),
            ('quat_xyzw="0 0 0 0"', "no rotation"),
            ('quat_xyzw="0 0 0 1"', "different rotations"),
        ]:
            scene = self.scene({"xml": self.XML.replace("rpy", attribute + " rpy")}, steps=2)
            self.refused("simulate", scene, "-o", "bad.h5", saying=saying)
        self.run_robot({"xml": self.XML}, steps=2)
        with h5py.File(self.folder / "run.h5", "r+") as run:
            text = run["scene/text"][()].decode().replace("rpy", "quat_xyzw='0' rpy")
            del run["scene/text"]
            run["scene/text"] = np.bytes_(text)
        self.kiln("render", "run.h5", "-o", "run.png")


class Text(UrdfTest):
    def names_in(self, content):
        self.write("a.urdf", content)
        return self.run_robot({"urdf": "a.urdf"}, steps=0)["bodies/name"]

    def test_the_declared_encoding_holds(self):
        for name, declared, saved in [
            ("fuß", "ISO-8859-1", "latin-1"),
            ("œil", "windows-1252", "cp1252"),
            ("рука", "KOI8-R", "koi8-r"),
            ("腕", "Shift_JIS", "shift-jis"),
            ("腕", "UTF-16", "utf-16"),
            ("fuß", "UTF-16", "utf-8"),
            ("fuß", "US-ASCII", "utf-8"),
            ("fuß", "ISO-8859-1", "utf-8-sig"),
            ("foot", "ANSI", "ascii"),
        ]:
            with self.subTest(f"{declared} as {saved}"):
                text = f"<?xml version='1.0' encoding = '{declared}'?>\n" + urdf(link(name, 1))
                self.assertEqual(self.names_in(text.encode(saved)), [f"r/{name}"])
                self.kiln("replay", "run.h5")

    def test_bytes_of_no_known_encoding_are_refused(self):
        for head, saying in [("", "a.urdf:2:"), ('<?xml version="1.0" encoding="x9"?>', "x9")]:
            self.write("a.urdf", (head + urdf(link("fuß", 1))).encode("latin-1"))
            scene = self.scene({"urdf": "a.urdf"}, steps=0)
            self.refused("simulate", scene, "-o", "run.h5", saying=saying)

    def test_zeros_may_end_the_file(self):
        for encoding in ("utf-8", "utf-16", "utf-16-be"):
            for zeros in range(4):
                text = urdf(link("a", 1)) + "\0" * zeros
                self.assertEqual(self.names_in(text.encode(encoding)), ["r/a"])


class Joints(UrdfTest):
    def test_a_missing_or_misspelt_limit_is_named(self):
        for more, saying in [
            ("", "no <limit> with lower and upper"),
            ('<limit effort="100" velocity="1"/>', "no <limit> with lower and upper"),
            ('<limit lower="-1"/>', "has no upper, which is taken as 0"),
            ('<limit lower="1"/>', "limits from 1 to 0 are taken as none"),
            ('<limit lower="-1" uper="1"/>', "uper in <limit> is skipped; did you mean 'upper'?"),
            ('<limit lower="-1" upper="1" Effort="3"/>', "did you mean 'effort'?"),
            ('<limits lower="-1" upper="1"/>', "did you mean <limit>?"),
        ]:
            with self.subTest(more):
                self.assert_warns({"xml": pendulum(more)}, ":4: joint 'hinge': ", saying)

    def test_other_misspellings_and_repeats_are_named(self):
        xml = urdf(link("a", 1, shape=BOX))
        for text, saying in [
            (xml.replace("inertial", "intertial"), "link 'a': <intertial> is skipped"),
            (xml.replace("collision", "Collision"), "did you mean <collision>?"),
            (xml.replace("rpy", "quaternion"), "quaternion in <origin> is skipped"),
            (xml.replace("<box", '<sphere radius="1"/><box'), "a second shape"),
            (pendulum(ENDS + '<dynamics dampning="1"/>'), "did you mean 'damping'?"),
            (pendulum(ENDS + ENDS), "a second <limit>"),
        ]:
            with self.subTest(saying):
                self.assert_warns({"xml": text}, saying)

    def test_what_is_misplaced_or_missing_is_named(self):
        xml = urdf(link("a", 1, shape=BOX))
        mass = '<mass value="1"/>'
        in_link = xml.replace("</link>", "%s</link>")
        for text, saying in [
            (in_link % mass, ":2: link 'a': <mass> in <link> is skipped; write it as an element"),
            (in_link % "<visual><collision/></visual>", "<collision> in <visual> is skipped"),
            (xml.replace('name="a"', 'name="a" mass="3"'), "directly in <inertial>"),
            (xml.replace("</robot>", "<inertial/></robot>"), ":3: <inertial> in <robot>"),
            (xml.replace(mass, ""), ":2: link 'a': <inertial> has no <mass>"),
            (xml.replace(' izz="0.01"', ""), ":2: link 'a': <inertia> has no izz"),
            (in_link % "\n&m;", ":3: link 'a': the entity &m; is skipped"),
            (xml.replace("</robot>", "&arm;</robot>"), ":3: the entity &arm; is skipped"),
            (pendulum('<limit lower="-1" upper="1" damping="2"/>'), "attribute of <dynamics>"),
            (pendulum(ENDS + "<dynamics>2</dynamics>"), "the text in <dynamics> is skipped"),
        ]:
            with self.subTest(saying):
                self.assert_warns({"xml": text}, saying)

    def test_no_absolute_path_is_stored_but_names_stay(self):
        places = [
            '<mujoco><compiler meshdir="%s/"/></mujoco>',
            "<a b='%s' c='x:%s/y.so' d='cc -I%s/include' e='package://%s/m.stl'/>",
            "<a>--cal=%s/c.yaml;%s</a><a><![CDATA[%s/b]]></a>",
            '<!--%s/r.xacro, <mesh filename="%s/m.stl"/> -->',
            '<material name="%s"><texture filename="file://%s/"/></material>',
        ]
        arm = link("/my/arm", 1), joint("/my/hinge", "continuous", "world", "/my/arm")
        head = '<?xml-model %s/a.rng?><!DOCTYPE robot [<!ENTITY m SYSTEM "%s/m.xml">]>'
        xml = head + urdf(link("world"), *arm, *places)
        for folder in ["/home/alice", "/srv/Jo alice/x", "/alice", "C:\\Users\\alice"]:
            with self.subTest(folder):
                text = xml if folder[0] == "/" else xml.replace("-I", "").replace("package://", "")
                self.write("r.urdf", text.replace("%s", folder))
                run = self.run_robot({"urdf": "r.urdf"}, steps=1)
                self.assertNotIn(b"alice", (self.folder / "run.h5").read_bytes())
                self.assertEqual(list(run["robots/r/joint_name"]), ["/my/hinge"])
                self.kiln("replay", "run.h5")

    def test_what_leaves_no_doubt_gives_no_warning(self):
        extensions = '<safety_controller k_position="1"/><dynamics damping="1" D="1" K="2"/>'
        for robot in [
            {"xml": pendulum(ENDS + extensions)},
            {"xml": pendulum("", "continuous")},
            {"xml": pendulum(""), "joints": {"h*": {"limits": [-1, 1]}}},
        ]:
            self.assertEqual(self.warnings_of(robot), [])

    def test_a_mimic_of_a_missing_joint_can_be_freed(self):
        expected = self.run_robot({"xml": pendulum()}, steps=10)["robots/r/position"]
        for leader in ("gone", "hinge"):
            xml = pendulum(ENDS + f'<mimic joint="{leader}"/>')
            scene = self.scene({"xml": xml}, steps=10)
            self.refused("simulate", scene, "-o", "bad.h5", saying="'mimic: false'")
            run = self.run_robot({"xml": xml, "mimic": False}, steps=10)
            np.testing.assert_array_equal(run["robots/r/position"], expected)


class Meshes(UrdfTest):
    CORNERS = [(x, y, z) for z in (0, 1) for y in (0, 1) for x in (0, 1)]
    QUADS = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
    # A floor and two walls, which overlap it or share its edges.
    OVERLAPPING = [[(-2, -2, 0), (2, 2, 1)], [(-2, -2, 0), (-1, 2, 3)], [(1, -2, 0), (2, 2, 3)]]
    TOUCHING = [[(-1, -2, 0), (1, 2, 1)], [(-2, -2, 0), (-1, 2, 3)], [(1, -2, 0), (2, 2, 3)]]

    def write_boxes(self, boxes):
        lines = []
        for number, box in enumerate(boxes):
            lines.append(f"o convex_{number}")
            lines += [f"v {box[x][0]} {box[y][1]} {box[z][2]}" for x, y, z in self.CORNERS]
            lines += ["f " + " ".join(str(i - 8) for i in quad) for quad in self.QUADS]
        self.write("bin.obj", "\n".join(lines) + "\n")

    def resting_height(self, file="bin.obj", **more):
        xml = urdf(link("bin", shape=f'mesh filename="{file}" scale="0.1 0.1 0.1"'))
        ball = {"shape": {"type": "sphere", "radius": 0.05}, "position": [0, 0, 0.4]}
        run = self.run_robot({"xml": xml, "fixed": True, **more}, bodies={"ball": ball}, duration=1)
        return of_body(run, "position", "ball")[-1, 2]

    def test_each_convex_part_of_a_mesh_is_a_hull(self):
        for boxes in (self.OVERLAPPING, self.TOUCHING):
            self.write_boxes(boxes)
            self.assertAlmostEqual(self.resting_height(), 0.15, delta=2e-3)
            self.kiln("replay", "run.h5")

    def test_the_scenes_most_hulls_still_hold(self):
        self.write_boxes(self.OVERLAPPING)
        self.assertAlmostEqual(self.resting_height(hulls=1), 0.35, delta=2e-3)
        self.assertAlmostEqual(self.resting_height(hulls=3), 0.15, delta=2e-3)

    def test_a_texture_from_outside_the_meshs_folder_is_named(self):
        self.write("private.png", (ROOT / "tests/data/releases/sources/tiles.png").read_bytes())
        self.write("m/a.mtl", "newmtl paint\nmap_Kd ../private.png\n")
        self.write("m/a.obj", b"mtllib a.mtl\nusemtl paint\n" + CUBE)
        xml = urdf(link("a", shape='mesh filename="m/a.obj"'))
        self.assert_warns({"xml": xml}, "file 'a.obj': the texture")

    def test_a_mesh_that_may_be_another_packages_is_named(self):
        mesh = 'mesh filename="package://hand/m/a.obj"'
        self.write("arm/urdf/a.urdf", urdf(link("a", shape=mesh)))
        self.write("arm/m/a.obj", CUBE)
        robot = {"urdf": "arm/urdf/a.urdf"}
        self.assert_warns(robot, "a.urdf:2: package 'hand': not found")
        self.assert_warns({**robot, "packages": ["arm"]}, "package 'hand': not found")
        self.write("arm/package.xml", "<package><name>arm</name></package>")
        self.assert_warns(robot, "package 'hand': not found")

    def test_a_package_is_known_by_its_name_or_its_manifest(self):
        self.write("arm/a.urdf", urdf(link("a", shape='mesh filename="package://hand/bin.obj"')))
        self.write("arm/bin.obj", CUBE)
        self.write_boxes([[(0, 0, 0), (0.1, 0.2, 0.3)]])
        self.write("far/v2/package.xml", "<package><name>hand</name></package>")
        for folder in ("far/hand", "far/hand-main", "far/v2"):
            self.write(f"{folder}/bin.obj", (self.folder / "bin.obj").read_bytes())
            robot = {"urdf": "arm/a.urdf", "packages": ["arm", folder]}
            self.assertEqual(self.warnings_of(robot), [])
            assert_allclose(self.recording()["bodies/mass"], 6, rtol=1e-5)
