"""Slips in a scene that would otherwise pass in silence, and the hints that name a remedy."""

import re

import h5py
from harness import KilnTest

BALL = "shape: {type: sphere, radius: 0.1}"
URDF = """<robot name="r"><link name="base"/>
<link name="jaw"><collision><geometry><box size="0.1 0.1 0.1"/></geometry></collision></link>
<joint name="grip" type="prismatic"><parent link="base"/><child link="jaw"/>
<limit lower="0" upper="1" effort="10" velocity="1"/></joint></robot>"""
ROBOT = "robots: {r: {urdf: r.urdf, fixed: true%s}}\n"


def ball(keys):
    return "bodies: {b: {%s, %s}}\n" % (BALL, keys)


class SceneMistakes(KilnTest):
    def setUp(self):
        super().setUp()
        self.write("r.urdf", URDF)

    def command(self, scene, *more):
        return ("simulate", self.write("a.yaml", "steps: 30\n" + scene).name, "-o", "a.h5", *more)

    def warnings(self, scene, *more):
        return "\n".join(self.report(*self.command(scene, *more))["warnings"])

    def test_repeat_is_refused_where_copies_coincide(self):
        for scene, saying in {
            ball("repeat: {count: 20000}"): "20000 copies of 'b' along x",
            ball("repeat: {count: [3, 2], step: [1, 0, 1]}"): "2 copies of 'b' along y",
            ball("orientation: random, repeat: {count: 2}"): "lie in one place",
            ball("type: static, repeat: {count: 2}"): "lie in one place",
            ROBOT % ", repeat: {count: 2}": "copies of 'r'",
            "characters: {c: {repeat: {count: 2}}}": "copies of 'c'",
            "cloths: {c: {grid: {size: [1, 1], vertices: [3, 3]}, repeat: {count: 2}}}": "'c'",
        }.items():
            with self.subTest(scene):
                done = self.refused(*self.command(scene), saying=saying)
                self.assertRegex(done.stderr, "(?s)a.yaml:2:.*give 'step'")

    def test_repeat_needs_no_step_where_copies_differ_or_cannot_collide(self):
        row = ball("repeat: {count: [3, 1], step: [1, 0, 0]}")
        for scene in [
            ball("repeat: {count: 1}"),
            ball("position: [{uniform: [0, 9]}, 0, 0], repeat: {count: 3}"),
            ball("position: {choice: [[0, 0, 0], [1, 0, 0]]}, repeat: {count: 2}"),
            ball("mask: 0, velocity: [{normal: [0, 1]}, 0, 0], repeat: {count: 3}"),
            ball("type: kinematic, velocity: [{normal: [0, 1]}, 0, 0], repeat: {count: 3}"),
            row + "joints: {j: {type: ball, bodies: [world, b/0], repeat: {count: 3}}}",
        ]:
            with self.subTest(scene):
                self.assertEqual(self.warnings(scene), "")

    def test_uneven_spacing_may_be_a_decimal_comma(self):
        self.assertRegex(self.warnings(ball("position: [0,5, 1]")), "a.yaml:2:.*0,5 .*comma")
        self.assertIn("1,5", self.warnings(ball("mass: 1"), "--set", "gravity=[0, 1,5]"))
        for numbers in ["0, 5, 1", "0,5,1", "0,0,-1", "0,5, 1.5"]:
            self.assertEqual(self.warnings(ball(f"position: [{numbers}]")), "")

    def test_a_tag_is_refused_unless_it_only_names_a_type(self):
        for keys, tag in {
            "euler: [0, 0, !degrees 90]": "'!degrees'",
            "euler: !degrees [0, 0, 90]": "'!degrees'",
            "material: !include {friction: 1}": "'!include'",
            "mass: !!binary 1234": "'!!binary'",
        }.items():
            self.refused(*self.command(ball(keys)), saying=f"the YAML tag {tag}")
        typed = ball("mass: !!float 2, velocity: !!python/tuple [1, 0, 0]")
        plain = ball("mass: 2, velocity: [1, 0, 0]")
        self.assertEqual(*(self.report(*self.command(scene))["hash"] for scene in [typed, plain]))

    def test_infinity_leaves_one_side_without_a_limit(self):
        slider = "joints: {j: {type: slider, bodies: [world, b], %s}}"
        cases = [(8, "[0, .inf]", 4), (-8, "[0, .inf]", 0), (-8, "[-.Inf, 0]", -4)]
        for speed, limits, end in cases:
            keys = f"limits: {limits}, break_force: .inf"
            self.kiln(*self.command(ball(f"velocity: [{speed}, 0, 0], mass: 1") + slider % keys))
            with h5py.File(self.folder / "a.h5") as run:
                self.assertAlmostEqual(run["bodies/position"][-1, 0, 0], end, delta=0.01)
            self.kiln("replay", "a.h5")
        self.refused(*self.command(ball("mass: .inf")), saying="must be a finite number")

    def test_a_target_that_no_drive_follows(self):
        path = "robots.r.joints.grip.drive.target"
        action = "actions: {a: {input: %s, keyframes: [[0, 0.04]]}}"
        event = "events: {e: {type: drive, joint: r/grip, target: 0.04}}"
        stiff = ROBOT % ", joints: {grip: {drive: {stiffness: 10}}}"
        for writer in [action % path, event]:
            self.assertIn("no drive follows: " + path, self.warnings(ROBOT % "" + writer))
            self.assertEqual(self.warnings(stiff + writer), "")
        self.assertIn("target_velocity", self.warnings(stiff + action % (path + "_velocity")))

    def test_each_hint_names_a_path_that_exists(self):
        scene = ball("repeat: {count: 1}") + ROBOT % ""
        condition = "terminate: {t: {value: %s, above: 1e9}}"
        for keys, path in [
            (condition, "bodies.b/0.positon.z"),
            (condition, "bodies.b/0.positon"),
            (condition, "bodies.b/0.positon.w"),
            (condition, "bodies.b/0.velocty.x.y"),
            (condition, "robots.r.joints.grip.position.x"),
            (condition, "robots.r.joints.grip.drive.target"),
            ("actions: {a: {input: %s, uniform: [0, 1]}}", "bodies.b/0.forse.x"),
            ("record: {channels: [%s]}", "bodies/positon"),
            ("joints: {j: {type: ball, bodies: [%s, b/0]}}", "World"),
            ("sensors: {s: {type: imu, body: %s}}", "World"),
        ]:
            with self.subTest(path):
                said = self.refused(*self.command(scene + keys % path), saying="fix:").stderr
                hint = re.search("did you mean '(.*?)'|use one of: ([^,\n]*)", said)
                self.kiln(*self.command(scene + keys % (hint[1] or hint[2])))
        self.refused(*self.command(scene + condition % "bodies.b.position.z"), saying="'b/0' for")

    def test_a_link_that_leads_nowhere_is_not_suggested(self):
        (self.folder / "gone.obj").symlink_to("absent.obj")
        said = self.refused("cook", "Gone.obj", "-o", "a.h5", saying="check the path").stderr
        self.assertNotIn("gone.obj", said)
