"""Robots against closed forms, and against the rigid solver on the same mechanism."""

import math

import numpy as np
from numpy.testing import assert_allclose
from recordings import GROUND, G, of_body
from robot_runs import RobotTest, chain, joint, link, slider, urdf

NO_GRAVITY = [0, 0, 0]
BLOCK = 'box size="0.2 0.2 0.2"'


def rotate(q, v):
    t = 2 * np.cross(q[..., :3], v)
    return v + q[..., 3:] * t + np.cross(q[..., :3], t)


def totals(run):
    """Energy, momentum and angular momentum of all bodies, in each frame."""
    mass, q, spin = run["bodies/mass"][0], run["bodies/orientation"], run["bodies/angular_velocity"]
    center = run["bodies/position"] + rotate(q, run["bodies/center_of_mass"])
    own = np.einsum("nij,fnj->fni", run["bodies/inertia"][0], rotate(q * [-1, -1, -1, 1], spin))
    velocity, own = run["bodies/velocity"], rotate(q, own)
    momentum = mass[:, None] * velocity
    kinetic = 0.5 * (momentum * velocity + own * spin).sum((1, 2))
    energy = kinetic + G * center[..., 2] @ mass
    return energy, momentum.sum(1), (own + np.cross(center, momentum)).sum(1)


class JointNames(RobotTest):
    def test_a_table_names_the_joints_in_its_lines_or_in_its_titles(self):
        for record, wanted in [([], ",j1,"), (["mass_matrix"], ",position_j0,position_j1,")]:
            self.run_robot({"xml": chain(2), "record": record}, steps=1)
            table = self.kiln("export", "run.h5", "--part", "robots/r").stdout
            self.assertIn(wanted, table.decode())

    def test_a_condition_written_like_an_action_is_told_its_own_path(self):
        expect = {"bent": {"value": "robots.r.joints.j1.position", "above": 0}}
        scene = self.scene({"xml": chain(2)}, steps=1, expect=expect)
        self.refused("simulate", scene, "-o", "a.h5", saying="did you mean 'robots.r.j1.position'")


class FreeMotion(RobotTest):
    def test_a_rod_swings_with_the_period_of_its_inertia_and_armature(self):
        start = {"position": math.pi / 2 + 0.02, "armature": 0.1}
        run = self.run_robot({"xml": chain(1), "joints": {"j0": start}}, duration=3)
        rate = math.sqrt(G * 0.25 / (0.5**2 / 3 + 0.1))
        expected = math.pi / 2 + 0.02 * np.cos(rate * run["frames/time"])
        assert_allclose(run["robots/r/position"][:, 0], expected, atol=2e-4)

    def test_a_falling_chain_keeps_its_energy(self):
        for kind, count in [("continuous", 3), ("spherical", 3), ("continuous", 20)]:
            with self.subTest(kind=kind, count=count):
                sideways = {"j1_rz": {"velocity": 3}} if kind == "spherical" else {}
                robot = {"xml": chain(count, kind), "joints": sideways}
                energy = totals(self.run_robot(robot, dt=0.002, duration=2))[0]
                # Velocities lag half a sub-step, which shows when the tip whips round.
                drift = np.median(np.abs(energy[-200:] - energy[0]))
                self.assertLess(drift, 0.005 * G * count**2 * 0.25)

    def test_a_floating_robot_keeps_its_momentum_while_it_drives_its_joints(self):
        xml = chain(2, "spherical", root=link("hub", 3, "0.1 0.2 0", (0.1, 0.2, 0.25)))
        drives = {"*": {"drive": {"stiffness": 3, "damping": 0.2, "target": 0.6}}}
        robot = {"xml": xml, "joints": drives, "velocity": [1, 0, 0], "angular_velocity": [1, 0, 2]}
        run = self.run_robot(robot, dt=0.002, duration=2, gravity=NO_GRAVITY)
        for total in totals(run)[1:]:
            self.assertLess(np.abs(total - total[0]).max(), 0.005 * np.linalg.norm(total[0]))

    def test_a_ball_joint_reaches_the_rotation_of_its_three_targets(self):
        target = {"rx": 1.5, "ry": -1, "rz": 1.2}
        drives = {f"j0_{axis}": {"drive": {"target": x}} for axis, x in target.items()}
        drives["j0"] = {"drive": {"stiffness": 50, "damping": 5}}
        robot = {"xml": chain(1, "spherical"), "joints": drives}
        run = self.run_robot(robot, duration=2, gravity=NO_GRAVITY)
        assert_allclose(run["robots/r/position"][-1], list(target.values()), atol=1e-4)

    def test_matrices_of_a_floating_robot_give_its_velocities_energy_and_weight(self):
        parts = link("a", 3, "0.1 0 0"), link("b", 1, "0 0.2 0"), link("c", 2, "0 0 0.3")
        joints = joint("p", "planar", "a", "b", "1 0 0"), joint("s", "spherical", "b", "c", "0 1 0")
        robot = {
            "xml": urdf(*parts, *joints),
            "angular_velocity": [1, 2, 3],
            "joints": {"*": {"position": 0.3, "velocity": -0.7}},
            "record": ["mass_matrix", "jacobian", "gravity_torque"],
        }
        run = self.run_robot(robot, steps=20)
        base = [of_body(run, channel, "r/a") for channel in ("velocity", "angular_velocity")]
        v = np.hstack([run["robots/r/velocity"], *base])
        twist = np.einsum("flrc,fc->flr", run["robots/r/jacobian"], v)
        arm = rotate(run["bodies/orientation"], run["bodies/center_of_mass"])
        assert_allclose(twist[..., 3:], run["bodies/angular_velocity"], atol=1e-5)
        moved = twist[..., :3] + np.cross(twist[..., 3:], arm)
        assert_allclose(moved, run["bodies/velocity"], atol=1e-5)
        kinetic = 0.5 * np.einsum("fi,fij,fj->f", v, run["robots/r/mass_matrix"], v)
        potential = G * (run["bodies/position"] + arm)[..., 2] @ run["bodies/mass"][0]
        assert_allclose(kinetic + potential, totals(run)[0], rtol=1e-5)
        lift = run["robots/r/coordinate_name"].index("base_z")
        assert_allclose(run["robots/r/gravity_torque"][:, lift], 6 * G, rtol=1e-6)


class Joints(RobotTest):
    def slide(self, settings, xml=slider(), **scene):
        run = self.run_robot({"xml": xml, "joints": {"rail": settings}}, **{"duration": 1, **scene})
        channels = (run[f"robots/r/{name}"][:, 0] for name in ("position", "velocity", "effort"))
        return run["frames/time"], *channels

    def test_a_drive_follows_the_damped_oscillator(self):
        t, x, _, _ = self.slide({"drive": {"stiffness": 200, "damping": 8, "target": 1}}, dt=0.002)
        rate = math.sqrt(96)
        expected = 1 - np.exp(-2 * t) * (np.cos(rate * t) + 2 / rate * np.sin(rate * t))
        assert_allclose(x, expected, atol=0.004)

    def test_a_drive_of_any_stiffness_holds_a_chain_and_records_the_load(self):
        for stiffness in (1e4, 1e9):
            drive = {"stiffness": stiffness, "damping": 100}
            run = self.run_robot({"xml": chain(4), "joints": {"*": {"drive": drive}}}, duration=2)
            torques = G * 0.25 * np.array([16, 9, 4, 1])
            assert_allclose(run["robots/r/position"][-1], torques / stiffness, rtol=0.01)
            assert_allclose(run["robots/r/effort"][-1], -torques, rtol=0.01)

    def test_the_effort_limit_bounds_every_kind_of_drive(self):
        limited = slider(more='<limit effort="6"/>')
        for settings in [
            {"effort": 50},
            {"drive": {"stiffness": 1e7, "target": 100}},
            {"drive": {"damping": 1e4, "target_velocity": 50}},
        ]:
            t, _, v, effort = self.slide(settings, limited)
            assert_allclose(v, 3 * t, atol=1e-4)
            assert_allclose(effort[1:], 6, rtol=1e-5)

    def test_damping_and_dry_friction(self):
        t, _, v, _ = self.slide({"velocity": 1}, slider(more='<dynamics damping="4"/>'))
        assert_allclose(v, np.exp(-2 * t), atol=0.002)
        rough = slider(more='<dynamics friction="5"/>')
        t, _, v, _ = self.slide({"velocity": 1, "effort": 1}, rough)
        assert_allclose(v, np.maximum(1 - 2 * t, 0), atol=1e-4)

    def test_a_limit_stops_a_light_link_under_a_large_force(self):
        _, x, _, _ = self.slide({"effort": 100, "limits": [0, 0.04]}, slider(0.01))
        self.assertLess(x.max(), 0.04001)
        self.assertAlmostEqual(x[-1], 0.04, delta=1e-5)

    def test_a_mimic_joint_is_a_gear(self):
        gear = '<mimic joint="late" multiplier="-3" offset="0.5"/>'
        parts = link("world"), link("a", 1), link("b", 2)
        joints = joint("early", "prismatic", "world", "a", more=gear)
        joints += joint("late", "prismatic", "world", "b")
        robot = {"xml": urdf(*parts, joints), "joints": {"late": {"effort": 22}}}
        run = self.run_robot(robot, duration=1)
        assert_allclose(run["robots/r/velocity"][-1], [-6, 2], rtol=1e-5)
        early, late = run["robots/r/position"].T
        assert_allclose(early, 0.5 - 3 * late, atol=1e-9)


class Coupling(RobotTest):
    def test_a_ball_meets_the_inertia_of_the_whole_robot(self):
        # The bat has next to no mass of its own: the 3 kg lie in the joint's armature.
        robot = {"xml": slider(0.01, shape=BLOCK), "joints": {"rail": {"armature": 2.99}}}
        ball = {"shape": {"type": "sphere", "radius": 0.1}, "mass": 1, "position": [-0.5, 0, 0]}
        ball |= {"velocity": [2, 0, 0], "material": {"restitution": 1}}
        run = self.run_robot(robot, bodies={"ball": ball}, duration=0.5, gravity=NO_GRAVITY)
        self.assertAlmostEqual(of_body(run, "velocity", "ball")[-1, 0], -1, delta=0.01)
        self.assertAlmostEqual(run["robots/r/velocity"][-1, 0], 1, delta=0.01)

    def test_a_floating_link_slides_to_rest_by_coulombs_law(self):
        robot = {"xml": urdf(link("a", shape=BLOCK)), "position": [0, 0, 0.1]}
        run = self.run_robot({**robot, "velocity": [3, 0, 0]}, bodies=GROUND, duration=1)
        self.assertAlmostEqual(run["bodies/position"][-1, 1, 0], 9 / (1.2 * G), delta=0.01)

    def test_links_collide_unless_they_are_neighbours(self):
        parts = link("world", shape=BLOCK), link("a", 1, shape=BLOCK), link("b", 1, shape=BLOCK)
        joints = joint("ja", "prismatic", "world", "a", axis="1 0 0")
        joints += joint("jb", "prismatic", "world", "b", "0.5 0 0", "1 0 0")
        robot = {"xml": urdf(*parts, joints), "joints": {"ja": {"velocity": 1}}}
        for collides, velocities in [(True, [0.5, 0.5]), (False, [1, 0])]:
            run = self.run_robot({**robot, "self_collision": collides}, duration=1)
            assert_allclose(run["robots/r/velocity"][-1], velocities, atol=1e-3)

    def test_links_that_overlap_at_rest_pass_through_each_other(self):
        parts = link("world"), link("a", 1, shape=BLOCK), link("b", 1, shape=BLOCK)
        joints = joint("ja", "prismatic", "world", "a", axis="1 0 0")
        joints += joint("jb", "prismatic", "world", "b", "0.15 0 0", "1 0 0")
        run = self.run_robot({"xml": urdf(*parts, joints)}, steps=10)
        assert_allclose(run["robots/r/position"], 0, atol=1e-7)

    def test_a_blow_meets_no_more_than_the_limit_of_a_stiff_drive(self):
        drive = {"stiffness": 1e7, "damping": 1e5, "max_force": 30}
        robot = {"xml": slider(1, shape=BLOCK), "joints": {"rail": {"drive": drive}}}
        ball = {"shape": {"type": "sphere", "radius": 0.1}, "mass": 9, "position": [-0.31, 0, 0]}
        bodies = {"ball": {**ball, "velocity": [2, 0, 0]}}
        run = self.run_robot(robot, bodies=bodies, duration=0.4, gravity=NO_GRAVITY)
        momentum = totals(run)[1][:, 0]
        assert_allclose(np.diff(momentum) * 60, run["robots/r/effort"][1:, 0], atol=0.01)
        assert_allclose(run["robots/r/effort"][5:], -30, rtol=1e-5)
        taken = run["contacts/impulse"][:, 0].sum()
        self.assertAlmostEqual(abs(taken), 9 * (2 - of_body(run, "velocity", "ball")[-1, 0]), 3)

    def test_an_ordinary_joint_closes_a_parallelogram(self):
        # Two cranks and a level coupler swing as one pendulum of 2/3 + 1 kg at 0.5 m.
        quarter, tilt = math.pi / 2, 0.1
        angles = {"j0": quarter - tilt, "j1": tilt - quarter, "j2": -quarter - tilt}
        robot = {"xml": chain(3), "joints": {j: {"position": x} for j, x in angles.items()}}
        pin = {"type": "hinge", "bodies": ["world", "r/rod2"], "anchor": [0.5, 0, 0]}
        run = self.run_robot(robot, joints={"pin": {**pin, "axis": [0, 1, 0]}}, duration=2)
        rate = math.sqrt(2 * G / (5 / 3 * 0.5)) * (1 - tilt**2 / 16)
        expected = quarter - tilt * np.cos(rate * run["frames/time"])
        assert_allclose(run["robots/r/position"][:, 0], expected, atol=0.003)

    def test_a_drive_carries_a_body_that_hangs_on_a_link(self):
        lift = {"rail": {"drive": {"stiffness": 1e4, "damping": 500}}}
        load = {"shape": {"type": "sphere", "radius": 0.1}, "mass": 5, "position": [0, 0, -1]}
        rope = {"type": "distance", "bodies": ["r/cart", "load"]}
        robot = {"xml": slider(axis="0 0 1"), "joints": lift}
        run = self.run_robot(robot, bodies={"load": load}, joints={"rope": rope}, duration=2)
        self.assertAlmostEqual(run["robots/r/effort"][-1, 0], 7 * G, delta=0.01)
        self.assertAlmostEqual(run["joints/force"][-1, 0, 2], 5 * G, delta=0.01)

    def test_a_press_breaks_a_beam_only_when_it_is_strong_enough(self):
        # A cantilever of 0.1 m square bears 3 MPa * 0.1^3 / 6 = 500 N m, at 0.8 m from its pins.
        beam = {"shape": {"type": "box", "size": [1, 0.1, 0.1]}, "fracture": {"slices": [4, 1, 1]}}
        pin = {"min": [-1, -1, -1], "max": [-0.799, 1, 1]}
        bodies = {"beam": {"asset": "beam", "position": [-0.3, 0, -0.1], "pin": pin}}
        for force, breaks in [(450, False), (700, True)]:
            drive = {"damping": 1e5, "target_velocity": -0.05, "max_force": force}
            xml = slider(0.1, "0 0 1", shape='sphere radius="0.04"')
            robot = {"xml": xml, "joints": {"rail": {"drive": drive}}}
            run = self.run_robot(robot, assets={"beam": beam}, bodies=bodies, duration=1)
            self.assertEqual(run["destructibles/beam/bond_health"][-1].min() == 0, breaks)

    def test_an_impulse_on_a_link_moves_the_robot(self):
        kick = {"type": "impulse", "body": "r/cart", "impulse": [3, 7, 0]}
        run = self.run_robot({"xml": slider()}, events={"kick": kick}, steps=3)
        self.assertAlmostEqual(run["robots/r/velocity"][-1, 0], 1.5, delta=1e-5)
