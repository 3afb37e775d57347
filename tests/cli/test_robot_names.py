"""The names of links and joints may hold dots and slashes, wherever a name goes."""

import csv

import h5py
import numpy as np
from glb import Glb
from numpy.testing import assert_allclose
from recordings import of_body
from robot_runs import RobotTest, joint, link, urdf

NAMES = ["j", "j.1", "ns/a.0", "j/tip", "ns/b", "j.position", "/x//y/./z"]
ENDS = '<limit lower="-9" upper="9"/>'
# Each name is that of a cart of 2 kg, and of the rail that it slides on along x.
CARTS = urdf(
    link("world"),
    *(link(name, 2) for name in NAMES),
    *(
        joint(name, "prismatic", "world", name, f"0 {i} 0", "1 0 0", ENDS)
        for i, name in enumerate(NAMES)
    ),
)
PLACES = [0.1 * (i + 1) for i in range(len(NAMES))]
PLACED = {"xml": CARTS, "joints": {name: {"position": x} for name, x in zip(NAMES, PLACES)}}
STILL = {"gravity": [0, 0, 0], "steps": 6, "dt": 0.1}


class Names(RobotTest):
    def test_as_keys_and_in_conditions(self):
        expect = {}
        for name, x in zip(NAMES, PLACES):
            for value in (f"robots.r.{name}.position", f"bodies.r/{name}.position.x"):
                expect[f"c{len(expect)}"] = {"value": value, "above": x - 0.01, "below": x + 0.01}
            value = f"bodies.r/{name}.velocity.length"
            expect[f"c{len(expect)}"] = {"value": value, "below": 0.01}
        links = {name: {"mass": i + 1} for i, name in enumerate(NAMES)}
        run = self.run_robot({**PLACED, "links": links}, expect=expect, **STILL)
        assert_allclose(run["bodies/mass"][0, 1:], np.arange(len(NAMES)) + 1)
        self.kiln("replay", "run.h5")

    def test_a_mistake_gets_the_whole_name_as_a_hint(self):
        for value in ("robots.r.ns/a.1.position", "robots.r.ns/a.0.positon"):
            scene = self.scene(PLACED, expect={"c": {"value": value, "above": 0}}, **STILL)
            result = self.refused("simulate", scene, "-o", "run.h5", saying="did you mean")
            self.assertIn("ns/a.0", result.stderr.split("did you mean")[1])

    def test_on_the_command_line(self):
        scene = self.scene({"xml": CARTS, "joints": {"j": {}}}, **STILL)
        sets = []
        for name, x in zip(NAMES, PLACES):
            if name != "j.position":  # That is the position of j, unless the scene has the entry.
                sets += ["--set", f"robots.r.joints.{name}={{position: 5}}"]
                sets += ["--set", f"robots.r.joints.{name}.position={x}"]
        self.kiln("simulate", scene, "-o", "run.h5", *sets, "--set", "robots.r.joints.ns/a.0=null")
        assert_allclose(self.recording()["robots/r/position"][0], [0.1, 0.2, 0, 0.4, 0.5, 0, 0.7])
        for setting, saying in [("j.2.position=1", "has no 'j.2'"), ("j.postion=1", "'position'")]:
            setting = "robots.r.joints." + setting
            self.refused("simulate", scene, "-o", "bad.h5", "--set", setting, saying=saying)

    def test_in_actions(self):
        for pattern, pushed in [
            ("robots.r.joints.*.effort", NAMES),
            ("robots.r.joints.j.*.effort", ["j.1", "j.position"]),
            ("robots.r.joints.ns/a.0.effort", ["ns/a.0"]),
            ("robots.r.joints.j.effort", ["j"]),
            ("bodies.r/j.1.force", ["j.1"]),
            ("bodies.r/*0.force.x", ["ns/a.0"]),
            ("bodies.r/j*.force.x", ["j", "j.1", "j/tip", "j.position"]),
        ]:
            with self.subTest(pattern):
                actions = {"push": {"input": pattern, "keyframes": [[0, 2]]}}
                run = self.run_robot({"xml": CARTS}, actions=actions, **STILL)
                speeds = [0.6 * (name in pushed) for name in NAMES]
                assert_allclose(run["robots/r/velocity"][-1], speeds, atol=1e-5)

    def test_a_link_is_not_taken_for_those_that_begin_with_its_name(self):
        events = {"kick": {"type": "impulse", "body": "r/j", "impulse": [2, 0, 0]}}
        sensors = {
            "imu": {"type": "imu", "body": "r/j"},
            "encoder": {"type": "joint", "joint": "r/ns/a.0"},
        }
        run = self.run_robot(PLACED, events=events, sensors=sensors, **STILL)
        assert_allclose(run["robots/r/velocity"][-1], [1, 0, 0, 0, 0, 0, 0], atol=1e-5)
        assert_allclose(run["sensors/encoder/position"], 0.3, rtol=1e-6)
        events["kick"]["body"] = "r/ns"
        scene = self.scene(PLACED, events=events, **STILL)
        self.refused("simulate", scene, "-o", "bad.h5", saying="such as 'r/ns/a.0'")

    def test_in_recordings_and_exports(self):
        robot = {"xml": CARTS, "joints": {"*": {"position": {"uniform": [-1, 1]}}}}
        kept = ["r/j.1", "r/ns/a.0", "r//x//y/./z"]
        run = self.run_robot(robot, record={"bodies": kept}, **STILL)
        self.assertEqual(run["bodies/name"], kept)
        assert_allclose(of_body(run, "position", "r/j.1")[:, 0], run["robots/r/position"][:, 1])
        keys = [f"robots.r.joints.{name}.position" for name in NAMES]
        with h5py.File(self.folder / "run.h5") as file:
            drawn = [file["episodes/samples/" + key][0] for key in keys]
        assert_allclose(drawn, run["robots/r/position"][0], rtol=1e-6)

        def table(part):
            text = self.kiln("export", "run.h5", "--part", part).stdout.decode()
            return list(csv.DictReader(text.splitlines()))

        assert_allclose([float(table("episodes")[0][key]) for key in keys], drawn)
        self.assertEqual([row["name"] for row in table("robots/r")[: len(NAMES)]], NAMES)
        self.kiln("merge", "run.h5", "-o", "merged.h5")
        self.kiln("inspect", "merged.h5", "--verify")
        self.kiln("replay", "merged.h5")

    def test_in_a_glb(self):
        self.run_robot({"xml": urdf(link("ns/a.0", shape='sphere radius="1"'))}, **STILL)
        nodes = Glb(self.kiln("export", "run.h5", "--format", "glb").stdout).json["nodes"]
        self.assertIn("r/ns/a.0", [node.get("name") for node in nodes])

    def test_a_recording_of_revision_1_keeps_the_inputs_that_its_wildcard_found(self):
        plain = [f"robots.r.joints.{name}.effort" for name in NAMES if "." not in name]
        actions = {"push": {"input": plain, "keyframes": [[0, 1, 2, 3]]}}
        self.run_robot({"xml": CARTS}, actions=actions, **STILL)
        with h5py.File(self.folder / "run.h5", "r+") as run:
            text = run["scene/text"][()].decode()
            start = text.index("input: [") + len("input: ")
            listed = text[start : text.index("]", start) + 1]
            del run["scene/text"]
            run["scene/text"] = np.bytes_(text.replace(listed, "[robots.r.joints.*.effort]"))
            run.attrs.modify("physics_revision", 1)
        self.kiln("render", "run.h5", "-o", "run.png")
        result = self.kiln("replay", "run.h5", code=(0, 1))
        self.assertIn("equal bit for bit", result.stderr)
