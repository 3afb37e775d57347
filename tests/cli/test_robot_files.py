"""URDFs as people have them, recordings of robots, and the real robots of ../shared."""

import csv
import shutil
import sys

import numpy as np
from harness import ROOT, SHARED, needs_shared
from numpy.testing import assert_allclose
from PIL import Image
from recordings import GROUND, G, of_body
from robot_runs import RobotTest, chain, joint, link, slider, urdf

CUBE = ROOT / "tests" / "data" / "meshes" / "cube.obj"
ROBOTS = SHARED / "robots"
POLICY = """
import json, sys
input()
print("{}", flush=True)
for line in sys.stdin:
    heights = [asked["observations"]["robots.r.position"][0] for asked in json.loads(line)]
    print(json.dumps([{"actions": {"push": 4 if z > -0.05 else -10}} for z in heights]), flush=True)
"""


class Files(RobotTest):
    def test_a_package_is_found_cooked_drawn_and_replayed_without_its_files(self):
        mesh = 'mesh filename="package://my_robot/meshes/cube.obj" scale="0.1 -0.2 0.3"'
        text = '<!-- Licence -->\n<?xml version="1.0"?>\n' + urdf(link("a", shape=mesh))
        for folder in ("my_robot", "my_robot-main"):
            self.write(f"ws/{folder}/urdf/a.urdf", text.replace("\n", "\r\n").encode("utf-16"))
            self.write(f"ws/{folder}/meshes/cube.obj", CUBE.read_bytes())
            robot = {"urdf": f"ws/{folder}/urdf/a.urdf", "position": [0, 0, 0.4]}
            run = self.run_robot(robot, bodies=GROUND, steps=30, record={"checkpoint_every": 10})
            side = np.ptp(np.loadtxt(CUBE, usecols=1, comments=["#", "f"]))
            assert_allclose(of_body(run, "mass", "r/a"), 6 * side**3, rtol=1e-5)
            shutil.rmtree(self.folder / "ws")
        self.kiln("replay", "run.h5")
        self.kiln("replay", "run.h5", "--from", 20)
        self.kiln("render", "run.h5", "-o", "run.png")
        pixels = np.asarray(Image.open(self.folder / "run.png").convert("RGB"), dtype=int)
        self.assertGreater((np.ptp(pixels, axis=2) > 60).mean(), 0.002, "nothing has a colour")

    def test_packages_may_lie_elsewhere(self):
        self.write("a.urdf", urdf(link("a", shape='mesh filename="package://p/cube.obj"')))
        self.write("far/p/cube.obj", CUBE.read_bytes())
        scene = self.scene({"urdf": "a.urdf"}, steps=1)
        self.refused("simulate", scene, "-o", "run.h5", saying="packages: [FOLDER]")
        self.run_robot({"urdf": "a.urdf", "packages": ["far"]}, steps=1)

    def test_a_rotated_inertial_is_turned_into_the_links_frame(self):
        xml = urdf(link("a", 2, "1 2 3", (1, 2, 2.5), rpy=f"{np.pi / 2} 0 {np.pi / 2}"))
        run = self.run_robot({"xml": xml}, steps=1)
        assert_allclose(run["bodies/inertia"][0, 0], np.diag([2.5, 1, 2]), atol=1e-6)
        assert_allclose(run["bodies/center_of_mass"][0, 0], [1, 2, 3])

    def test_an_impossible_inertia_can_be_repaired(self):
        xml = urdf(link("a", 5, inertia=(1, 1, 3), shape='sphere radius="1"'))
        run = self.run_robot({"xml": xml, "repair_inertia": True}, steps=1)
        assert_allclose(run["bodies/inertia"][0, 0], 2 * np.eye(3), rtol=1e-5)

    def test_a_bad_file_is_refused_with_its_line_and_a_remedy(self):
        two = link("a", 1) + link("b", 1)
        hinge = joint("j", "revolute", "a", "b")
        for elements, line, saying in [
            (two + '<xacro:include filename="x"/>', 4, "run 'xacro"),
            (link("a", "${mass}"), 2, "run 'xacro"),
            (link("a", -1), 2, "not negative"),
            (link("a", "1,5"), 2, "decimal point"),
            (link("a", "nan"), 2, "finite"),
            (two, 3, "no joint ties link 'b'"),
            (two + joint("j", "revolute", "a", "c"), 4, "no link 'c'"),
            (two + joint("j", "revolte", "a", "b"), 4, "revolute"),
            (two + joint("j", "revolute", "a", "b", axis="0 0 0"), 4, "axis is zero"),
            (two + hinge + joint("k", "fixed", "a", "b"), 5, "under the scene's 'joints:'"),
            (two + hinge + joint("k", "fixed", "b", "a"), 5, "loop"),
            (two + joint("j", "revolute", "a", "b", more='<mimic joint="j"/>'), 4, "to follow"),
            (link("a", shape='mesh filename="gone.stl"'), 2, "gone.stl"),
            ('<link name="a">\n', 2, "not well-formed"),
        ]:
            with self.subTest(saying):
                self.write("a.urdf", urdf(elements))
                scene = self.scene({"urdf": "a.urdf"}, steps=1)
                result = self.refused("simulate", scene, "-o", "run.h5", saying=saying)
                self.assertIn(f"a.urdf:{line}:", result.stderr)

    def test_a_bad_scene_is_refused(self):
        for robot, saying in [
            ({"xml": slider(), "joints": {"rial": {}}}, "rail"),
            ({"xml": slider(), "links": {"kart": {}}}, "cart"),
            ({"xml": slider(), "joints": {"rail": {"drive": {"target": 1}}}}, "no gain"),
            ({"xml": urdf(link("a"))}, "no mass"),
            ({"urdf": "gone.urdf"}, "gone.urdf"),
            ({}, "has no URDF"),
        ]:
            self.refused("simulate", self.scene(robot, steps=1), "-o", "run.h5", saying=saying)

    def test_each_matching_joint_of_each_copy_draws_for_itself(self):
        joints = {"*": {"position": {"uniform": [-1, 1]}}, "j2": {"position": 0.25}}
        robot = {"xml": chain(3), "joints": joints, "repeat": {"count": 2, "step": [3, 0, 0]}}
        run = self.run_robot(robot, steps=0, episodes=2)
        starts = np.stack([run[f"robots/r/{copy}/position"] for copy in (0, 1)])
        self.assertEqual(len(np.unique(starts[..., :2])), 8)
        assert_allclose(starts[..., 2], 0.25)
        assert_allclose(starts[1, :, 0], run["episodes/samples/robots.r/1.joints.j0.position"])

    def test_a_controller_drives_joints_and_sensors_ride_on_links(self):
        self.write("policy.py", POLICY)
        sensors = {
            "imu": {"type": "imu", "body": "r/cart"},
            "touch": {"type": "contact", "body": "r/cart"},
        }
        scene = self.scene(
            {"xml": slider(axis="0 0 1", shape='sphere radius="0.1"'), "position": [0, 0, 0.2]},
            bodies=GROUND,
            duration=0.5,
            sensors=sensors,
            control={"observe": ["robots.r.position"]},
            actions={"push": {"input": "robots.r.joints.*.effort"}},
        )
        self.kiln("simulate", scene, "-o", "run.h5", "--controller", f"{sys.executable} policy.py")
        self.kiln("replay", "run.h5")
        run = self.recording()
        self.assertAlmostEqual(run["sensors/imu/acceleration"][2, 2], 4 / 2, delta=1e-3)
        self.assertAlmostEqual(run["sensors/touch/force"][-1, 2], 2 * G + 10, delta=0.01)
        assert_allclose(run["robots/r/effort"][[1, -1], 0], [4, -10], rtol=1e-5)


@needs_shared
class RealRobots(RobotTest):
    def test_masses_torques_and_mass_matrices_are_mujocos(self):
        with open(ROBOTS / "reference.tsv", encoding="utf-8") as table:
            reference = list(csv.DictReader(table, delimiter="\t"))
        for file in sorted({row["urdf"] for row in reference}):
            rows = [row for row in reference if row["urdf"] == file]
            joints = {row["joint"]: {"position": float(row["q"])} for row in rows}
            robot = {"urdf": str(ROBOTS / file), "fixed": True, "joints": joints}
            run = self.run_robot({**robot, "record": ["mass_matrix", "gravity_torque"]}, steps=0)
            self.assertEqual(run["robots/r/joint_name"], list(joints))
            for column, found in [
                ("total_mass", run["bodies/mass"].sum()),
                ("gravity_torque", run["robots/r/gravity_torque"][0]),
                ("mass_matrix_diagonal", run["robots/r/mass_matrix"][0].diagonal()),
            ]:
                expected = [float(row[column]) for row in rows]
                assert_allclose(found, expected, rtol=1e-5, atol=1e-6, err_msg=f"{file} {column}")

    def test_the_quadruped_stands_on_its_feet_for_ten_seconds(self):
        stance = {"F*_HFE": 0.8, "F*_KFE": -1.6, "H*_HFE": -0.8, "H*_KFE": 1.6}
        joints = {name: {"position": angle} for name, angle in stance.items()}
        joints["*"] = {"drive": {"stiffness": 20, "damping": 0.5}}
        robot = {"urdf": str(ROBOTS / "solo12/solo12.urdf"), "position": [0, 0, 0.24]}
        run = self.run_robot({**robot, "joints": joints}, bodies=GROUND, duration=10)
        height = of_body(run, "position", "r/base_link")[:, 2]
        self.assertGreater(height.min(), 0.22)
        late = run["contacts/step"] > 60
        touching = {run["bodies/name"][column] for column in run["contacts/bodies"][late, 1]}
        self.assertEqual(touching, {f"r/{leg}_FOOT" for leg in ("FL", "FR", "HL", "HR")})
        forces = np.bincount(run["contacts/step"][late], run["contacts/impulse"][late, 2] * 60)
        assert_allclose(forces[61:], 2.50000279 * G, rtol=0.01)

    def test_the_arm_lifts_a_box_and_holds_it(self):
        down = [0, 0.3, 0, -2.4, 0, 2.7, 0.785]
        joints = {f"panda_joint{i + 1}": {"position": x} for i, x in enumerate(down)}
        joints["*"] = {"drive": {"stiffness": 2000, "damping": 400}}
        joints["panda_finger_joint1"] = {"position": 0.04, "drive": {"stiffness": 1000}}
        robot = {"urdf": str(ROBOTS / "panda/panda.urdf"), "fixed": True, "joints": joints}
        x, y, z = of_body(self.run_robot(robot, steps=0), "position", "r/panda_hand_tcp")[0]
        box = {"shape": {"type": "box", "size": 0.04}, "mass": 0.3, "position": [x, y, z]}
        table = {"type": "static", "shape": "plane", "position": [0, 0, z - 0.02]}
        events = {
            "close": {"type": "drive", "joint": "r/panda_finger_joint1", "target": 0},
            "lift": {"type": "drive", "joint": "r/panda_joint2", "target": -0.2, "time": 1.5},
        }
        robot["links"] = {"panda_link*": {"mask": 0}}  # The table passes through the arm's base.
        run = self.run_robot(robot, bodies={"table": table, "box": box}, events=events, duration=10)
        held = of_body(run, "position", "box")
        self.assertGreater(held[-1, 2], z + 0.2)
        slip = held - of_body(run, "position", "r/panda_hand_tcp")
        self.assertLess(np.linalg.norm(slip[-1] - slip[240]), 1e-4)
        assert_allclose(run["robots/r/position"][-1, 7:], 0.02, atol=1e-3)
