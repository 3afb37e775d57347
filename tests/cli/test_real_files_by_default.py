"""The default solver on the real robots and meshes of ../shared."""

import numpy as np
from harness import EVERY_MESH, SHARED, needs_shared
from test_default_solver import GROUND, SEED, SolverTest, cube

PANDA = str(SHARED / "robots/panda/panda.urdf")
SOLO = str(SHARED / "robots/solo12/solo12.urdf")
FEW_MESHES = ("spot.obj", "mug.obj", "plate_holes.STL")
SCENERY = ("dungeon.obj", "terrain.obj", "SOURCES.md", "reference.tsv")


@needs_shared
class RealFiles(SolverTest):
    def test_the_panda_holds_a_cube_of_any_mass_at_70_newtons(self):
        pose = {"panda_joint2": -0.785398, "panda_joint4": -2.356194, "panda_joint6": 1.570796}
        joints = {name: {"position": angle} for name, angle in pose.items()}
        joints["panda_joint7"] = {"position": 0.785398}
        joints["panda_joint*"] = {"drive": {"stiffness": 2000, "damping": 200}}
        grip = {"stiffness": 1e4, "damping": 100, "target": 0, "max_force": 70}
        joints["panda_finger_joint1"] = {"position": 0.04, "drive": grip}
        robot = {"urdf": PANDA, "fixed": True, "gravity_scale": 0, "joints": joints}
        events = {
            "weigh": {"type": "set", "time": 1, "body": "c", "gravity_scale": 1},
            "lift": {"type": "drive", "time": 1.5, "joint": "p/panda_joint2", "target": -0.9},
        }
        for mass in (0.001, 0.05, 2):
            with self.subTest(mass=mass):
                part = cube(0.04, [0.30689, 0, 0.4869], mass, gravity_scale=0)
                run = self.run_scene(
                    duration=4, bodies={"c": part}, robots={"p": robot}, events=events
                )
                hand = list(run["bodies/name"].asstr()).index("p/panda_hand_tcp")
                position = run["bodies/position"][60:]
                slip = np.linalg.norm(position[:, 0] - position[:, hand], axis=-1)
                self.assertLess(slip.max(), 1e-3)
                np.testing.assert_allclose(run["robots/p/position"][-1, 7:], 0.02, atol=2e-4)

    def test_robots_under_targets_beyond_their_limits_stay_valid(self):
        for urdf, fixed, stiffness in [(PANDA, True, 400), (SOLO, False, 5)]:
            with self.subTest(urdf):
                drive = {"stiffness": stiffness, "damping": stiffness / 20}
                robot = {"urdf": urdf, "fixed": fixed, "position": [0, 0, 0.4]}
                action = {"input": "robots.r.joints.*.drive.target", "uniform": [-6, 6]}
                run = self.run_scene(
                    seed=SEED,
                    episodes=4,
                    duration=2,
                    bodies={"ground": GROUND},
                    robots={"r": {**robot, "joints": {"*": {"drive": drive}}}},
                    actions={"targets": {**action, "decimation": 6}},
                )
                self.assertLess(run["episodes/accuracy/share_of_tolerance"][:].max(), 1)

    def test_tossed_meshes_stay_valid(self):
        """KILN_EVERY_MESH asks for 1,000 episodes, of all meshes."""
        everything = {path.name for path in (SHARED / "meshes").iterdir()} - set(SCENERY)
        for name in everything if EVERY_MESH else FEW_MESHES:
            output = self.write(f"cooked/{name}.h5", "")
            self.kiln("cook", SHARED / "meshes" / name, "--fit", 0.2, "--center", "-o", output)
        tossed = {
            "asset": "any",
            "mass": 0.3,
            "position": [0, 0, 0.3],
            "orientation": "random",
            "velocity": {"uniform": [[-1, -1, -2], [1, 1, 2]]},
            "angular_velocity": {"uniform": [[-10, -10, -10], [10, 10, 10]]},
            "material": {"restitution": {"uniform": [0, 0.5]}},
            "repeat": {"count": [1, 1, 2], "step": [0, 0, 0.4]},
        }
        run = self.run_scene(
            seed=SEED,
            episodes=1000 if EVERY_MESH else 12,
            duration=2,
            record={"every": 0, "contacts": False},
            assets={"any": {"files": "cooked/*.h5"}},
            bodies={"ground": GROUND, "tossed": tossed},
        )
        self.assertLess(run["episodes/accuracy/share_of_tolerance"][:].max(), 1)
