"""The default solver, against closed forms, with no solver key set."""

import json
import math
import os
import random

import h5py
import numpy as np
from harness import ROOT, KilnTest
from recordings import G

SEED = int(os.environ.get("KILN_TEST_SEED", 1))
CASES = int(os.environ.get("KILN_TEST_CASES", 6))
GROUND = {"type": "static", "shape": "plane"}


def cube(side, position, mass, **more):
    return {"shape": {"type": "box", "size": side}, "position": position, "mass": mass, **more}


class SolverTest(KilnTest):
    def run_scene(self, **scene):
        self.write("scene.yaml", json.dumps(scene))
        self.kiln("simulate", "scene.yaml", "--threads", 1, "--force", "-o", "run.h5")
        run = h5py.File(self.folder / "run.h5", driver="core")
        self.addCleanup(run.close)
        return run

    def energy(self, run):
        """In each frame [J]. The bodies' origins are their centres of mass."""
        mass, inertia = run["bodies/mass"][0].astype(float), run["bodies/inertia"][0].astype(float)
        q, spin = run["bodies/orientation"][:].astype(float), run["bodies/angular_velocity"][:]
        u, w = -q[..., :3], q[..., 3:]
        local = spin + 2 * np.cross(u, np.cross(u, spin) + w * spin)
        moving = (run["bodies/velocity"][:].astype(float) ** 2).sum(-1) / 2
        turning = np.einsum("fbi,bij,fbj->f", local, inertia, local) / 2
        return (moving + G * run["bodies/position"][:][..., 2]) @ mass + turning


class Scenes(SolverTest):
    def test_each_holds_what_it_expects(self):
        scenes = sorted((ROOT / "tests" / "data" / "rigid").glob("*.yaml"))
        self.assertGreater(len(scenes), 90)
        for scene in scenes:
            with self.subTest(scene.stem):
                self.assertNotIn("solver:", scene.read_text())
                self.kiln("simulate", scene, "--threads", 1, "--force", "-o", "run.h5")


def for_random_cases(check):
    """Calls `check(self, rng, size, ratio)` for sizes of 5 mm to 5 m, and mass ratios to 10,000."""

    def test(self):
        for case in range(CASES):
            rng = random.Random(f"{SEED} {case} {check.__name__}")
            size, ratio = 0.005 * 1000 ** rng.random(), 10000 ** rng.random()
            with self.subTest(case=case, size=size, ratio=ratio):
                check(self, rng, size, ratio)

    return test


class Properties(SolverTest):
    @for_random_cases
    def test_a_stack_stands_and_the_floor_bears_its_weight(self, rng, size, ratio):
        count = rng.randint(2, 12)
        masses = [100 * size**3 * ratio ** rng.choice((0, 1, rng.random())) for _ in range(count)]
        bodies = {"ground": GROUND}
        for i, mass in enumerate(masses):
            x, y = (rng.uniform(-0.1, 0.1) * size for _ in "xy")
            turn = [0, 0, rng.uniform(-1, 1)]
            bodies[f"c{i}"] = cube(size, [x, y, (i + 0.5) * size], mass, euler=turn)
        sensors = {"floor": {"type": "contact", "body": "ground"}}
        run = self.run_scene(duration=1, bodies=bodies, sensors=sensors)
        position = run["bodies/position"][:]
        self.assertLess(abs(position - position[0]).max(), 0.005 * size)
        load = run["sensors/floor/force"][-1].ravel()[2]
        self.assertAlmostEqual(-load / (G * sum(masses)), 1, delta=0.005)

    @for_random_cases
    def test_a_chain_keeps_its_length_and_never_gains_energy(self, rng, size, ratio):
        count, tilt = rng.randint(2, 12), rng.uniform(0, math.pi / 2)
        along = np.array([math.sin(tilt), 0, -math.cos(tilt)])
        link = {"type": "box", "size": [size / 5, size / 5, size]}
        mass = 40 * size**3
        kind = rng.choice(({"type": "ball"}, {"type": "hinge", "axis": [0, 1, 0]}))
        bodies, joints = {}, {}
        for i in range(count):
            bodies[f"l{i}"] = {
                "shape": link,
                "position": list(along * size * (i + 0.5)),
                "euler": [0, -tilt, 0],
                "mass": mass * (ratio if i == count - 1 else 1),
                "mask": 0,
            }
            ends = [f"l{i - 1}" if i else "world", f"l{i}"]
            joints[f"j{i}"] = {"bodies": ends, "anchor": list(along * size * i), **kind}
        run = self.run_scene(duration=1, bodies=bodies, joints=joints)
        reach = np.linalg.norm(run["bodies/position"][:, -1], axis=-1)
        self.assertLess(reach.max(), size * (count - 0.5) + 0.001 * size)
        energy, scale = self.energy(run), mass * (count - 1 + ratio) * G * size * count
        self.assertLess((energy - energy[0]).max(), 0.001 * scale)
        self.assertLess((energy[0] - energy).max(), 0.02 * scale)

    @for_random_cases
    def test_a_press_does_not_sink_a_light_cube(self, rng, size, ratio):
        mass, drop = 100 * size**3, rng.uniform(0, 0.5) * size
        bodies = {
            "ground": GROUND,
            "part": cube(size, [0, 0, size / 2], mass),
            "ram": cube(size, [0.2 * size, 0, 1.5 * size + drop], mass * 10 ** rng.uniform(0, 2)),
        }
        joints = {"guide": {"type": "slider", "bodies": ["world", "ram"], "axis": [0, 0, 1]}}
        events = {"push": {"type": "force", "body": "ram", "force": [0, 0, -ratio * mass * G]}}
        run = self.run_scene(duration=1, bodies=bodies, joints=joints, events=events)
        heights = run["bodies/position"][:, 1:, 2] / size
        self.assertGreater((heights - [0.5, 1.5]).min(), -0.05)
        np.testing.assert_allclose(heights[-1], [0.5, 1.5], atol=0.01)

    @for_random_cases
    def test_a_pinch_holds_or_slips_as_coulomb_says(self, rng, size, ratio):
        mass, friction = 100 * size**3, rng.uniform(0.2, 1)
        share = rng.choice((0.9, 1.1, 1.1 * ratio))  # Of the force that just holds the weight.
        force, material = share * mass * G / (2 * friction), {"friction": friction}
        bodies = {"part": cube(size, [0, 0, 0], mass, material=material)}
        joints, events = {}, {}
        for name, side in (("left", 1), ("right", -1)):
            pad = [2 * size, size, 2 * size + 1]
            bodies[name] = cube(pad, [0, side * size, 0], mass * rng.uniform(0.1, 10))
            bodies[name]["material"] = material
            joints[name] = {"type": "slider", "bodies": ["world", name], "axis": [0, 1, 0]}
            events[name] = {"type": "force", "body": name, "force": [0, -side * force, 0]}
        run = self.run_scene(duration=1, bodies=bodies, joints=joints, events=events)
        fall = max(1 - share, 0) * G / 2
        position = run["bodies/position"][-1]
        self.assertAlmostEqual(-position[0, 2], fall, delta=0.01 * fall + 0.005 * size)
        self.assertAlmostEqual(position[1, 1] - position[2, 1], 2 * size, delta=0.01 * size)

    @for_random_cases
    def test_a_top_precesses_steadily_and_keeps_its_energy(self, rng, size, ratio):
        # A disc of this radius, on a level arm as long, precesses at 2 g / (radius spin).
        spin = rng.uniform(5, 12) * math.sqrt(G / size)
        rate, mass = 2 * G / (size * spin), ratio * size**3
        disc = {
            "shape": {"type": "cylinder", "radius": size, "length": size / 5},
            "position": [size, 0, 0],
            "mass": mass,
            "euler": [0, math.pi / 2, 0],
            "velocity": [0, rate * size, 0],
            "angular_velocity": [spin, 0, rate],
        }
        joints = {"pivot": {"type": "ball", "bodies": ["world", "disc"], "anchor": [0, 0, 0]}}
        run = self.run_scene(duration=1, bodies={"disc": disc}, joints=joints)
        x, y, z = run["bodies/position"][:, 0].T
        self.assertLess(abs(z).max(), 0.01 * size)
        self.assertAlmostEqual(np.unwrap(np.arctan2(y, x))[-1] / rate, 1, delta=0.01)
        energy = self.energy(run)
        self.assertLess(abs(energy / energy[0] - 1).max(), 0.001)


class ClosedForms(SolverTest):
    def slide(self, dt, duration, **joint):
        """The positions and speeds of 1 kg that starts at 1 m/s on a slider."""
        body = cube(0.1, [0, 0, 0], 1, velocity=[1, 0, 0])
        joints = {"j": {"type": "slider", "bodies": ["world", "b"], "axis": [1, 0, 0], **joint}}
        run = self.run_scene(dt=dt, duration=duration, bodies={"b": body}, joints=joints)
        return run["bodies/position"][:, 0, 0], run["bodies/velocity"][:, 0, 0]

    def test_a_spring_keeps_its_energy_however_short_the_step(self):
        for dt, stiffness, duration in [(1 / 60, 100, 5), (1 / 4000, 100, 2), (1 / 60, 0.1, 60)]:
            x, v = self.slide(dt, duration, spring={"stiffness": stiffness})
            np.testing.assert_allclose(stiffness * x**2 + v**2, 1, rtol=0.005)

    def test_a_dashpot_stops_a_body_within_its_momentum_over_the_damping(self):
        for dt in (1 / 10, 1 / 60):
            x, _ = self.slide(dt, 0.5, drive={"damping": 200})
            self.assertAlmostEqual(x[-1], 1 / 200, delta=1e-4)

    def test_a_damped_body_falls_at_its_terminal_speed(self):
        for dt, damping in [(1 / 60, 100), (1 / 10, 20), (1 / 10, 100)]:
            bodies = {"b": cube(0.1, [0, 0, 0], 1, linear_damping=damping)}
            z = self.run_scene(dt=dt, duration=1, bodies=bodies)["bodies/position"][:, 0, 2]
            self.assertAlmostEqual((z[-2] - z[-1]) / dt * damping / G, 1, delta=0.005)

    def test_the_two_hinges_of_a_door_share_its_weight(self):
        hinge = {"type": "hinge", "bodies": ["world", "door"], "axis": [0, 0, 1]}
        joints = {name: {**hinge, "anchor": [0, 0, z]} for name, z in (("top", 1), ("foot", -1))}
        run = self.run_scene(steps=5, bodies={"door": cube(1, [0.5, 0, 0], 10)}, joints=joints)
        np.testing.assert_allclose(run["joints/force"][-1, :, 2], 5 * G, rtol=0.001)

    def test_recorded_contacts_account_for_each_change_of_momentum(self):
        falling = cube(0.2, [0, 0, 0.3], 1, orientation="random", material={"restitution": 0.3})
        falling["repeat"] = {"count": [1, 1, 3], "step": [0, 0, 0.4]}
        bodies = {"ground": GROUND, "c": falling}
        run = self.run_scene(seed=SEED, steps=60, bodies=bodies, solver={"sleep": False})
        change = np.diff(run["bodies/velocity"][:].astype(float), axis=0) + [0, 0, G / 60]
        steps, pairs = run["contacts/step"][:] - 1, run["contacts/bodies"][:]
        np.add.at(change, (steps, pairs[:, 0]), run["contacts/impulse"][:])
        np.subtract.at(change, (steps, pairs[:, 1]), run["contacts/impulse"][:])
        self.assertLess(abs(change[:, 1:]).max(), 0.01)

    def test_a_character_does_not_shoot_out_what_it_treads_on(self):
        litter = cube(0.1, [1, {"uniform": [-0.03, 0.03]}, 0.05], 1)
        litter["repeat"] = {"count": [3, 2], "step": [0.15, 0.17, 0]}
        walker = {"position": [0, 0.1, 0.91], "velocity": [{"uniform": [1, 1.6]}, 0, 0]}
        bodies = {"ground": GROUND, "c": litter}
        run = self.run_scene(episodes=10, duration=3, bodies=bodies, characters={"w": walker})
        self.assertLess(abs(run["bodies/velocity"][:]).max(), 15)

    def test_boxes_that_begin_edge_to_edge_do_not_pass_into_each_other(self):
        for speed in (0.02, 0.3, 3):
            moving = cube(0.1, [0.1, 0, 0.1], 1, velocity=[-speed, 0, -speed / 2])
            bodies = {"a": cube(0.1, [0, 0, 0], 1), "b": moving}
            run = self.run_scene(duration=1, gravity=[0, 0, 0], bodies=bodies)
            apart = np.diff(run["bodies/position"][:], axis=1)[:, 0]
            self.assertGreater(np.linalg.norm(apart, axis=1).min(), 0.099)
            self.assertLess(run["bodies/velocity"][-1, 0, 2], 0)

    def test_a_turned_plate_that_begins_edge_to_edge_does_not_pass_into_a_box(self):
        plate = cube(0.1, [0.1, 0, 0.1], 1, velocity=[-0.3, 0, -0.15], orientation=[0.5] * 4)
        plate["shape"] = {"type": "box", "size": [0.02, 0.1, 0.1]}
        bodies = {"a": cube(0.1, [0, 0, 0], 1), "b": plate}
        run = self.run_scene(duration=1, gravity=[0, 0, 0], bodies=bodies)
        apart = np.diff(run["bodies/position"][:], axis=1)[:, 0]
        self.assertGreater(np.linalg.norm(apart, axis=1).min(), 0.099)
        self.assertLess(run["bodies/velocity"][-1, 0, 2], 0)

    def test_a_crushed_body_makes_the_episode_invalid_and_is_named(self):
        ram = {"type": "kinematic", "shape": {"type": "box", "size": 1}, "position": [0, 0, 0.61]}
        bodies = {"ground": GROUND, "part": cube(0.1, [0, 0, 0.05], 1)}
        bodies["ram"] = {**ram, "velocity": [0, 0, -0.2]}
        self.write("crush.yaml", json.dumps({"duration": 1, "bodies": bodies}))
        said = self.kiln("simulate", "crush.yaml", "-o", "run.h5", code=3).stderr
        self.assertRegex(said, r"'part' and '(ram|ground)' overlap beyond solver.tolerance at step")
