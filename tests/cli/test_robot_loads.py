"""A `joint` sensor on a robot's own joint, against statics and closed-form motions."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from recordings import G, GROUND, of_body
from robot_runs import RobotTest, chain, joint, link, slider, urdf

HOLD = {"*": {"drive": {"stiffness": 1e6, "damping": 1e4}}}
# A pedestal of 5 kg, an arm of 2 kg and 1 m on a hinge, and a tool of 3 kg at its end.
ARM = urdf(
    link("world"),
    link("pedestal", 5, shape='box size="0.1 1 0.1"'),
    link("arm", 2, "0.5 0 0"),
    link("tool", 3, "0.1 0 0", shape='box size="0.4 0.4 0.1"'),
    joint("bolts", "fixed", "world", "pedestal"),
    joint("shoulder", "continuous", "pedestal", "arm"),
    joint("wrist", "fixed", "arm", "tool", "1 0 0"),
)


def cube(position, mass=1):
    return {"shape": {"type": "box", "size": 0.1}, "mass": mass, "position": position}


class UnderAuto(RobotTest):
    solver = "auto"

    def sense(self, xml, names, robot=None, sensor=None, **scene):
        sensors = {n: {"type": "joint", "joint": f"r/{n}", **(sensor or {})} for n in names}
        robot = {"xml": xml, **(robot or {})}
        return self.run_robot(robot, solver={"type": self.solver}, sensors=sensors, **scene)

    def assert_load(self, run, name, force, torque, tolerance=0.05):
        assert_allclose(run[f"sensors/{name}/force"][-1], force, atol=tolerance)
        assert_allclose(run[f"sensors/{name}/torque"][-1], torque, atol=tolerance)

    def test_each_joint_of_an_arm_carries_what_lies_beyond_it(self):
        run = self.sense(ARM, ["bolts", "shoulder", "wrist"], {"joints": HOLD}, duration=2)
        self.assertEqual(of_body(run, "asleep", "r/tool")[-1], self.solver == "auto")
        self.assert_load(run, "wrist", [0, 0, 3 * G], [0, -0.3 * G, 0])
        self.assert_load(run, "shoulder", [0, 0, 5 * G], [0, -4.3 * G, 0])
        self.assert_load(run, "bolts", [0, 0, 10 * G], [0, -4.3 * G, 0])
        assert_allclose(run["sensors/shoulder/effort"][-1], -4.3 * G, atol=0.05)
        assert_array_equal(run["sensors/wrist/force"][0], 0)
        self.assertNotIn("sensors/wrist/position", run)

    def test_contacts_joints_and_forces_add_to_the_load(self):
        run = self.sense(
            ARM,
            ["bolts", "wrist"],
            {"joints": HOLD},
            duration=3,
            bodies={
                "on_tool": cube([1.2, 0.1, 0.1]),
                "on_pedestal": cube([0, -0.4, 0.1], 4),
                "hung": cube([1.1, -0.1, -0.5], 2),
            },
            joints={
                "hook": {"type": "ball", "bodies": ["r/tool", "hung"], "anchor": [1.1, -0.1, 0]}
            },
            events={"push": {"type": "force", "body": "r/tool", "force": [0, 10, 0]}},
        )
        self.assertEqual(of_body(run, "asleep", "on_pedestal")[-1], 1)
        self.assert_load(run, "wrist", [0, -10, 6 * G], [-0.1 * G, -0.7 * G, -1])
        self.assert_load(run, "bolts", [0, -10, 17 * G], [-1.7 * G, -7.7 * G, -11])

    def test_a_rod_that_falls_from_level_pulls_with_five_halves_of_its_weight(self):
        run = self.sense(chain(1, length=1), ["j0"], duration=0.6, dt=1 / 240)
        assert_allclose(run["sensors/j0/force"][1], [0, 0, G / 4], atol=0.02)
        assert_allclose(run["sensors/j0/force"][:, 2].max(), 2.5 * G, rtol=0.02)
        assert_allclose(run["sensors/j0/torque"], 0, atol=0.1)

    def test_a_spinning_rod_is_read_in_its_own_frame(self):
        spinning = {"joints": {"j0": {"velocity": 4}}}
        more = {"frame": "sensor", "force_bias": [0, 1, 0], "bias": 7, "torque_bias": [2, 0, 0]}
        run = self.sense(
            chain(1, length=1), ["j0"], spinning, more, steps=200, dt=0.001, gravity=[0, 0, 0]
        )
        self.assert_load(run, "j0", [-0.5 * 4**2, 1, 0], [2, 0, 0])

    def test_the_jaws_of_a_spinning_gripper_pull_along_their_rails(self):
        def jaw(name, axis, more=""):
            limit = '<limit lower="0" upper="1" effort="100" velocity="1"/>'
            return joint(name, "prismatic", "palm", f"{name}_pad", axis=axis, more=limit + more)

        xml = urdf(
            *(link(name, 1) for name in ("palm", "left_pad", "right_pad")),
            link("world"),
            joint("wrist", "continuous", "world", "palm", axis="0 0 1"),
            jaw("left", "1 0 0"),
            jaw("right", "-1 0 0", '<mimic joint="left"/>'),
        )
        joints = {"wrist": {"velocity": 4}, "left": {"position": 1}}
        robot = {"joints": joints, "self_collision": False}
        run = self.sense(xml, ["left", "right"], robot, steps=30, gravity=[0, 0, 0])
        left, right = (run[f"sensors/{name}/force"][-1] for name in ("left", "right"))
        assert_allclose(np.linalg.norm(right), 4**2, rtol=0.02)
        assert_allclose(left, -right, atol=0.05)

    def test_a_ball_joint_is_named_whole(self):
        xml = urdf(
            link("world"), link("bob", 2, "0 0 -1"), joint("ball", "spherical", "world", "bob")
        )
        run = self.sense(xml, ["ball", "ball_rx"], steps=10)
        self.assert_load(run, "ball", [0, 0, 2 * G], 0)
        self.assert_load(run, "ball_rx", [0, 0, 2 * G], 0)

    def test_the_ground_relieves_a_joint(self):
        lift = slider(axis="0 0 1", shape='sphere radius="0.1"')
        robot = {"position": [0, 0, 0.1], "joints": {"rail": {"effort": 5}}}
        run = self.sense(lift, ["rail"], robot, duration=1, bodies=GROUND)
        self.assert_load(run, "rail", [0, 0, 5], 0)

    def test_a_checkpoint_holds_the_load(self):
        self.sense(ARM, ["bolts"], {"joints": HOLD}, duration=2, record={"checkpoint_every": 100})
        self.kiln("replay", "run.h5", "--from", 100)


class UnderTgs(UnderAuto):
    solver = "tgs"

    def test_a_soft_body_weighs_on_a_link(self):
        jelly = {
            "shape": {"type": "box", "size": 0.1},
            "resolution": 0.05,
            "material": {"young": 3e4, "density": 1000},
            "position": [1.2, 0, 0.105],
        }
        run = self.sense(ARM, ["wrist"], {"joints": HOLD}, duration=2, soft_bodies={"j": jelly})
        assert_allclose(np.mean(run["sensors/wrist/force"][60:, 2]), 4 * G, rtol=0.01)
        assert_allclose(np.mean(run["sensors/wrist/torque"][60:, 1]), -0.5 * G, rtol=0.03)


class UnderPgs(UnderAuto):
    solver = "pgs"
