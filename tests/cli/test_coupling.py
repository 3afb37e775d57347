"""What deformables, rigid bodies and robots do to each other."""

import itertools

import numpy as np
from deformable_runs import (
    NO_GRAVITY,
    DeformableTest,
    ball,
    box,
    centre,
    count_crossings,
    grid,
    momentum,
)
from harness import ROOT
from robot_runs import slider
from harness import SHARED, needs_shared
from recordings import GROUND, G, of_body

CUBE = box(0.2, 0.2, 0.2)
MATTER = {
    "rigid": ("bodies", {"shape": ball(0.1), "mass": 3}),
    "cloth": ("cloths", {"grid": grid(0.5, 12), "mass": 2, "euler": [0.1, "90 deg", 0]}),
    "soft": ("soft_bodies", {"shape": CUBE, "resolution": 0.07, "material": {"young": 1e5}}),
    "fluid": ("particles", {"shape": CUBE, "spacing": 0.04}),
    "grains": ("particles", {"type": "granular", "shape": CUBE, "spacing": 0.04}),
}


class Momentum(DeformableTest):
    def test_any_two_kinds_of_matter_keep_it_when_they_collide(self):
        for pair in itertools.combinations_with_replacement(MATTER, 2):
            for first, second in {pair, pair[::-1]} - {("rigid", "rigid")}:
                with self.subTest(first=first, second=second):
                    scene = {group: {} for group, _ in MATTER.values()}
                    thrown = {"position": [-1.4, 0.02, 0.01], "velocity": [2, 0, 0]}
                    scene[MATTER[first][0]]["a"] = {**MATTER[first][1], **thrown}
                    scene[MATTER[second][0]]["b"] = MATTER[second][1]
                    run = self.run_scene(
                        duration=0.9, gravity=NO_GRAVITY, record={"every": 0}, **scene
                    )
                    a, b = (
                        momentum(run, name if kind == "rigid" else f"{MATTER[kind][0]}/{name}")
                        for kind, name in [(first, "a"), (second, "b")]
                    )
                    self.assertGreater(b[-1, 0], 0.05 * a[0, 0])
                    # BDF2 gives a fluid's load a slightly different impulse when its step changes.
                    share = 0.015 if {first, second} == {"cloth", "fluid"} else 0.001
                    self.assertLess(np.linalg.norm(a[-1] + b[-1] - a[0]), share * a[0, 0])


class Friction(DeformableTest):
    def test_a_slanting_landing_loses_what_coulombs_law_says_and_never_turns_back(self):
        slab = {"shape": box(0.4, 0.4, 0.05), "resolution": 0.1, "material": {"young": 2e11}}
        for group, own in [("cloths", {"grid": grid(0.2, 5)}), ("soft_bodies", slab)]:
            for speed, height in itertools.product([1, 2.2, 4], [0.04, 0.05]):
                thrown = {**own, "position": [0, 0, height], "velocity": [speed, 0, -3]}
                run = self.run_scene(steps=8, bodies=GROUND, **{group: {"c": thrown}})
                speeds = momentum(run, f"{group}/c")[:, 0] / run[f"{group}/c/mass"].sum()
                self.assertGreater(speeds.min(), -0.06)
                self.assertAlmostEqual(
                    speeds[-1], max(speed - 0.6 * (3 + G * 8 / 60), 0), delta=0.08
                )

    def test_static_friction_holds_a_sheet_that_dynamic_friction_would_not(self):
        slope = np.radians(29)
        run = self.run_scene(
            duration=1,
            gravity=[G * np.sin(slope), 0, -G * np.cos(slope)],
            materials={"m": {"static_friction": 0.6, "dynamic_friction": 0.4}},
            bodies={"ground": {**GROUND["ground"], "material": "m"}},
            cloths={"c": {"grid": grid(0.2, 5), "position": [0, 0, 0.0075], "material": "m"}},
        )
        self.assertLess(centre(run, "cloths/c")[-1, 0], 1e-4)

    def test_what_lies_on_a_turntable_keeps_its_radius(self):
        disc = {"type": "kinematic", "shape": box(2, 2, 1), "position": [0, 0, -0.5]}
        riding = {
            "position": [0.3, 0, 0.027],
            "velocity": [0, 0.9, 0],
            "angular_velocity": [0, 0, 3],
        }
        cube = {"shape": box(0.05, 0.05, 0.05), **riding}
        turntable = {"disc": {**disc, "angular_velocity": [0, 0, 3]}}
        soft = self.run_scene(
            duration=5, bodies=turntable, soft_bodies={"s": {**cube, "resolution": 0.025}}
        )
        rigid = self.run_scene(duration=5, bodies={**turntable, "s": cube})
        for path in [centre(soft, "soft_bodies/s"), of_body(rigid, "position", "s")]:
            self.assert_close(*np.linalg.norm(path[[-1, 30], :2], axis=1), 0.001)


class Neighbours(DeformableTest):
    def test_a_distant_cloth_changes_no_bit_of_a_pyramid(self):
        crate = {"shape": box(0.2, 0.2, 0.2)}
        bodies = {
            f"layer{k}": {
                **crate,
                "position": [0.1 * k, 0.1 * k, 0.1 + 0.2 * k],
                "repeat": {"count": [5 - k, 5 - k, 1], "step": [0.201, 0.201, 0]},
            }
            for k in range(5)
        }
        flag = {"c": {"grid": grid(0.5, 9), "position": [20, 0, 0.3], "pin": [0]}}
        alone, beside = (
            self.run_scene(steps=40, bodies={**GROUND, **bodies}, cloths=cloths)
            for cloths in [{}, flag]
        )
        np.testing.assert_array_equal(alone["bodies/position"], beside["bodies/position"])

    def test_a_scene_that_needs_the_explicit_methods_says_so(self):
        scene = {
            "steps": 1,
            "cloths": {"c": {"grid": grid(1, 3)}},
            "particles": {"p": {**MATTER["grains"][1], "position": [0, 0, 1]}},
        }
        (warning,) = self.run_scene(**scene)["report"]["warnings"]
        self.assertIn("'c' takes an explicit method", str(warning))
        scene["cloths"]["c"]["method"] = "xpbd"
        self.assertEqual(self.run_scene(**scene)["report"]["warnings"], [])

    @needs_shared
    def test_a_panda_picks_up_a_towel_and_lays_it_down(self):
        pose = {2: -0.785398, 4: -2.356194, 6: 1.570796, 7: 0.785398}
        joints = {f"panda_joint{k}": {"position": angle} for k, angle in pose.items()}
        joints["panda_joint*"] = {"drive": {"stiffness": 2000, "damping": 200}}
        grip = {"stiffness": 1e4, "damping": 600, "target": 0.04, "max_force": 70}
        joints["panda_finger_joint1"] = {"position": 0.04, "drive": grip}
        panda = {"urdf": str(SHARED / "robots/panda/panda.urdf"), "fixed": True, "gravity_scale": 0}
        table = {"type": "static", "shape": box(0.4, 1, 0.04), "position": [0.37, 0, 0.45]}
        towel = {"grid": grid(0.24, 17), "position": [0.307, 0, 0.4725], "thickness": 4e-4}
        moves = [
            (0, "joint4", -2.37),
            (0.4, "finger_joint1", 0),
            (1, "joint4", -1.85),
            (1.6, "joint1", 0.5),
        ]
        moves += [(2.1, "joint4", -2.25), (2.7, "finger_joint1", 0.04), (3.2, "joint4", -1.85)]
        run = self.run_scene(
            duration=4,
            record={"every": 6},
            robots={"p": {**panda, "joints": joints, "material": {"friction": 1.5}}},
            bodies={"table": {**table, "material": {"friction": 0.1}}},
            cloths={"towel": {**towel, "material": {"friction": 0.8}}},
            events={
                f"e{i}": {
                    "type": "drive",
                    "time": time,
                    "joint": f"p/panda_{joint}",
                    "target": target,
                }
                for i, (time, joint, target) in enumerate(moves)
            },
        )
        height = run["cloths/towel/position"][..., 2] - 0.47
        self.assertGreater(height[20].min(), 0.03)
        on_table = height[-1, run["cloths/towel/position"][-1, :, 0] > 0.17]
        self.assertTrue(0 < on_table.min() < 0.003 and on_table.max() < 0.08)
        self.assertGreater(centre(run, "cloths/towel")[-1, 1], 0.1)
        self.assertEqual(
            [count_crossings(run, ["cloths/towel"], k) for k in (10, 20, 40)], [0, 0, 0]
        )


class Energy(DeformableTest):
    def assert_never_gains(self, run, groups, gravity):
        energy = sum(
            (0.5 * (run[f"{g}/velocity"] ** 2).sum(2) + gravity * run[f"{g}/position"][..., 2])
            @ run[f"{g}/mass"][0]
            for g in groups
        )
        self.assertLess(energy.max(), 1.02 * energy[0])
        self.assertEqual(count_crossings(run, groups), 0)

    def test_a_heavy_jelly_that_pins_a_light_cloth_to_the_ground_gains_none(self):
        jelly = {"shape": ball(0.1), "resolution": 0.06, "material": {"young": 1e5}}
        run = self.run_scene(
            duration=0.7,
            bodies=GROUND,
            cloths={"c": {"grid": grid(0.6, 17), "position": [0, 0, 0.01]}},
            soft_bodies={"s": {**jelly, "position": [0, 0, 0.6]}},
        )
        self.assert_never_gains(run, ["cloths/c", "soft_bodies/s"], G)

    def test_a_jelly_shot_into_a_net_gains_none(self):
        jelly = {"shape": ball(0.1), "resolution": 0.05, "material": {"young": 5e4}}
        run = self.run_scene(
            duration=0.3,
            gravity=NO_GRAVITY,
            cloths={"c": {"grid": grid(0.6, 13), "pin": [0, 12, 156, 168]}},
            soft_bodies={"s": {**jelly, "position": [0, 0, 0.12], "velocity": [0, 0, -20]}},
        )
        self.assert_never_gains(run, ["cloths/c", "soft_bodies/s"], 0)


class Attachments(DeformableTest):
    def test_a_body_hangs_from_points_of_a_cloth_that_hangs_from_the_world(self):
        sling = {"grid": grid(0.4, 5), "mass": 0.5, "euler": ["90 deg", 0, 0], "damping": 10}
        run = self.run_scene(
            duration=1.5,
            cloths={"c": sling},
            bodies={
                "w": {
                    "shape": ball(0.05),
                    "mass": 2,
                    "position": [0, 0, -0.2],
                    "linear_damping": 10,
                }
            },
            attachments={
                "top": {"deformable": "c", "vertices": [20, 22, 24]},
                "hook": {
                    "deformable": "c",
                    "points": [[0.03, -0.17, 0], [-0.03, -0.17, 0]],
                    "to": "w",
                },
            },
        )
        self.assertAlmostEqual(of_body(run, "position", "w")[-1, 2], -0.2, delta=0.01)
        self.assert_close(of_body(run, "deformable_force", "w")[-1, 2], 2 * G, 0.01)
        position = run["cloths/c/position"][:, [20, 22, 24]]
        np.testing.assert_allclose(position[-1], position[0], atol=1e-5)

    def test_a_cloth_tied_to_a_soft_body_falls_no_farther_than_it(self):
        post = {"shape": CUBE, "resolution": 0.1, "pin": {"min": [-1, -1, 0.09], "max": [1, 1, 1]}}
        run = self.run_scene(
            duration=1,
            soft_bodies={"s": post},
            cloths={"c": {"grid": grid(0.15, 4), "position": [0, 0.105, -0.07]}},
            attachments={"seam": {"deformable": "c", "vertices": [0, 1, 2, 3], "to": "s"}},
        )
        position = run["cloths/c/position"]
        np.testing.assert_allclose(position[-1, :4], position[0, :4], atol=1e-3)
        self.assertLess(position[:, -1, 2].min(), -0.2)

    def test_bad_input_names_its_cause(self):
        for attachment, saying in [
            ({"deformable": "flg", "vertices": [0]}, "did you mean 'flag'"),
            ({"deformable": "flag", "vertices": [9]}, "has no vertex 9"),
            ({"deformable": "flag"}, "holds no place"),
            ({"deformable": "flag", "vertices": [0], "to": "pole"}, "there is no body 'pole'"),
        ]:
            with self.subTest(saying):
                flag = {"flag": {"grid": grid(1, 3)}}
                scene = self.scene(steps=1, cloths=flag, attachments={"a": attachment})
                self.refused("simulate", scene, "-o", "a.h5", saying=saying)


class Bodies(DeformableTest):
    JELLY = {"shape": CUBE, "resolution": 0.07, "material": {"young": 2e5}, "internal_damping": 30}

    def test_a_conveyor_brings_each_kind_to_its_speed(self):
        belt = {"ground": {**GROUND["ground"], "surface_velocity": [1, 0, 0]}}
        for group, thing in [
            ("cloths", {"grid": grid(0.3, 5), "position": [0, 0, 0.02]}),
            ("soft_bodies", {**self.JELLY, "shape": box(0.3, 0.3, 0.1), "position": [0, 0, 0.05]}),
            ("particles", {**MATTER["grains"][1], "position": [0, 0, 0.1]}),
        ]:
            run = self.run_scene(duration=1, bodies=belt, **{group: {"a": thing}})
            self.assert_close(run[f"{group}/a/velocity"][-1, :, 0].mean(), 1, 0.01)

    def test_a_light_plate_passes_a_soft_bodys_weight_to_the_ground(self):
        plate = {"shape": box(0.4, 0.4, 0.02), "mass": 0.2, "position": [0, 0, 0.01]}
        run = self.run_scene(
            duration=1,
            solver={"sleep": False},
            bodies={**GROUND, "plate": plate},
            soft_bodies={"s": {**self.JELLY, "position": [0, 0, 0.125], "damping": 20}},
        )
        impulse = run["contacts/impulse"][
            (run["contacts/step"] > 45) & (run["contacts/deformable_b"] < 0)
        ].sum(0)
        self.assert_close(abs(impulse[2]) / 0.25, 8.2 * G, 0.01)
        self.assertAlmostEqual(centre(run, "soft_bodies/s")[-1, 2], 0.12, delta=0.008)

    def test_a_soft_body_loads_a_robots_drive_with_its_weight(self):
        lift = slider(1, "0 0 1", shape='box size="0.5 0.5 0.1"')
        drive = {"stiffness": 4000, "damping": 400}
        run = self.run_scene(
            duration=1.5,
            robots={"r": {"xml": lift, "joints": {"rail": {"drive": drive}}}},
            soft_bodies={"s": {**self.JELLY, "position": [0, 0, 0.16]}},
        )
        self.assert_close(run["robots/r/effort"][-10:, 0].mean(), 9 * G, 0.01)
        self.assert_close(-run["robots/r/position"][-1, 0], 9 * G / 4000, 0.01)

    def test_a_gripper_lifts_a_soft_block(self):
        block = {"shape": box(0.05, 0.05, 0.05), "resolution": 0.017, "material": {"young": 2e5}}
        picker = {
            "urdf": str(ROOT / "configs" / "robots" / "picker.urdf"),
            "fixed": True,
            "links": {"*_finger": {"material": {"friction": 1}}},
            "joints": {
                "swing": {"drive": {"stiffness": 30, "damping": 10}},
                "lift": {"drive": {"stiffness": 1000, "damping": 200}},
                "grip": {"position": 0.05, "drive": {"stiffness": 1000, "damping": 100}},
            },
        }
        run = self.run_scene(
            duration=2.5,
            bodies=GROUND,
            robots={"arm": picker},
            soft_bodies={"s": {**block, "position": [0.4, 0, 0.027]}},
            events={
                "close": {"time": 0, "type": "drive", "joint": "arm/grip", "target": 0},
                "raise": {"time": 0.5, "type": "drive", "joint": "arm/lift", "target": 0.25},
            },
        )
        slip = (of_body(run, "position", "arm/left_finger") - centre(run, "soft_bodies/s"))[:, 2]
        print(f"slips {1000 * (slip[-1] - slip[-61]):.3f} mm in the last second")
        self.assertGreater(centre(run, "soft_bodies/s")[-1, 2], 0.24)
        self.assertLess(abs(slip[-1] - slip[-61]), 0.003)

    def test_a_soft_body_breaks_a_beam_that_cannot_bear_it(self):
        slab = {"shape": box(1, 0.3, 0.05), "fracture": {"slices": [5, 1, 1]}}
        pin = {"min": [-0.6, -1, -1], "max": [-0.499, 1, 1]}
        # The beam alone has 0.6 MPa at its root, and the 8 kg add as much again.
        for tension, breaks in [(1.05e6, True), (3e6, False)]:
            beam = {"asset": "slab", "pin": pin, "material": {"strength": {"tension": tension}}}
            run = self.run_scene(
                duration=0.3,
                assets={"slab": slab},
                bodies={"beam": beam},
                soft_bodies={"s": {**self.JELLY, "position": [0.4, 0, 0.132]}},
            )
            self.assertEqual(len(run["breaks/step"]) > 0, breaks)
            self.assertTrue(run["destructibles/beam/bond_health"][1].all())
