"""Cloth against statics, and its collisions against an independent test."""

import numpy as np
from deformable_runs import (
    ENDS_ONLY,
    NO_GRAVITY,
    DeformableTest,
    ball,
    box,
    centre,
    count_crossings,
    grid,
)
from recordings import GROUND, G, of_body

METHODS = ["auto", "explicit", "semi_implicit", "implicit", "pbd", "jacobi", "xpbd", "fem"]
UPRIGHT = ["90 deg", 0, 0]


class Statics(DeformableTest):
    def settle(self, cloth, duration=2, **scene):
        cloth = {"self_collision": False, **cloth}
        run = self.run_scene(duration=duration, record=ENDS_ONLY, cloths={"c": cloth}, **scene)
        return run["cloths/c/position"]

    def test_a_symmetric_cloth_hangs_symmetrically_under_every_method(self):
        for method in METHODS:
            for side in [12, 13]:
                with self.subTest(method=method, side=side):
                    cloth = {"grid": grid(1, side), "method": method, "pin": [0, side - 1]}
                    end = self.settle({**cloth, "damping": 4}, 4)[-1].reshape(side, side, 3)
                    self.assertLess(end[-1, :, 2].max(), -0.95)
                    self.assertLess(abs(end - end[:, ::-1] * [-1, 1, 1]).max(), 1e-3)
                    self.assertLess(abs(end[..., 0].mean()), 1e-4)

    def test_a_hanging_strip_stretches_by_its_weight_over_its_modulus_at_any_dt(self):
        for method in ["auto", "explicit", "semi_implicit", "implicit", "xpbd", "fem"]:
            for dt in [1 / 60, 1 / 120]:
                with self.subTest(method=method, dt=dt):
                    strip = {
                        "grid": grid([0.1, 1], [3, 21]),
                        "euler": UPRIGHT,
                        "method": method,
                        "material": {"young": 1e6, "poisson": 0},
                        "pin": [60, 61, 62],
                        "damping": 90,
                    }
                    start, end = self.settle(strip, 0.5, dt=dt)
                    self.assert_close((start - end)[:3, 2].mean(), 1000 * G / 2e6, 0.04)

    def test_case_18_an_overhang_bends_as_the_heavy_elastica(self):
        for method in ["auto", "fem", "xpbd"]:
            errors = []
            for cells in [5, 20]:
                step = 0.04 / cells
                strip = {
                    "grid": grid([2 * step, 0.04 + step], [3, cells + 2]),
                    "position": [0, 0.02 - step / 2, 0],
                    "method": method,
                    "material": {"young": 1e5, "poisson": 0} if method == "fem" else {},
                    "bending": 1.5696e-5,
                    "pin": list(range(6)),
                    "damping": 45,
                }
                tip = self.settle(strip, 0.7)[-1, -2]
                chord = np.degrees(np.arctan2(-tip[2], tip[1]))
                errors.append(abs(chord - 41.49))
                print(f"{method}, {cells} cells: {chord:.2f} degrees")
            self.assertLess(errors[1], min(errors[0], 1.5), method)

    def test_no_load_takes_an_edge_past_the_strain_limit(self):
        for mass, limit in [(10, 0.01), (1000, 0.01), (300, 0.1)]:
            weight = {
                "shape": ball(0.05),
                "mass": mass,
                "position": [0, 0, -0.5],
                "linear_damping": 20,
            }
            strip = {"grid": grid([0.1, 1], [3, 21]), "euler": UPRIGHT, "pin": [60, 61, 62]}
            run = self.run_scene(
                duration=1,
                cloths={"c": strip if limit == 0.01 else {**strip, "strain_limit": limit}},
                bodies={"w": weight},
                attachments={"a": {"deformable": "c", "vertices": [0, 1, 2], "to": "w"}},
            )
            stretch = -0.5 - of_body(run, "position", "w")[:, 2]
            self.assertLess(stretch.max(), 1.1 * limit)
            self.assert_close(stretch[-1], limit, 0.05)

    def test_it_tears_at_its_strength(self):
        for share, tears in [(0.8, False), (1.5, True)]:
            mass = share * 500 * 0.1 / G
            strip = {"grid": grid([0.1, 0.5], [3, 11]), "euler": UPRIGHT, "pin": [30, 31, 32]}
            run = self.run_scene(
                duration=2,
                cloths={"c": {**strip, "tear_strength": 500}},
                bodies={
                    "w": {
                        "shape": ball(0.05),
                        "mass": mass,
                        "position": [0, 0, -0.25],
                        "linear_damping": 1000,
                    }
                },
                attachments={"a": {"deformable": "c", "vertices": [0, 1, 2], "to": "w"}},
            )
            self.assertEqual(run["cloths/c/torn"][-1].any(), tears)
            self.assertEqual(of_body(run, "position", "w")[-1, 2] < -0.26, tears)

    def test_even_tension_tears_it_along_one_line(self):
        strip = {"grid": grid([0.2, 0.4], [9, 17]), "euler": UPRIGHT, "pin": list(range(144, 153))}
        run = self.run_scene(
            duration=0.7,
            cloths={"c": {**strip, "tear_strength": 500}},
            bodies={"w": {"shape": box(0.2, 0.02, 0.02), "mass": 12, "position": [0, 0, -0.22]}},
            attachments={"a": {"deformable": "c", "vertices": list(range(9)), "to": "w"}},
        )
        self.assertTrue(16 <= run["cloths/c/torn"][-1].sum() <= 64)
        self.assertLess(of_body(run, "position", "w")[-1, 2], -1)

    def test_a_jerk_that_tears_it_takes_no_more_than_it_could_bear(self):
        strip = {"grid": grid([0.1, 0.2], [3, 5]), "euler": UPRIGHT, "pin": [12, 13, 14]}
        weight = {
            "shape": ball(0.02),
            "mass": 20,
            "position": [0, 0, -0.1],
            "velocity": [0, 0, -10],
        }
        run = self.run_scene(
            steps=6,
            cloths={"c": {**strip, "tear_strength": 3000}},
            bodies={"w": weight},
            attachments={"a": {"deformable": "c", "vertices": [0, 1, 2], "to": "w"}},
        )
        self.assert_close(-of_body(run, "velocity", "w")[-1, 2], 10 + 0.1 * G, 0.01)

    def test_seams_sew_a_sheet_into_a_tube(self):
        seams = [[9 * row, 9 * row + 8] for row in range(5)]
        sheet = {
            "grid": grid([0.4, 0.2], [9, 5]),
            "seams": seams,
            "pin": [4, 13, 22, 31, 40],
            "damping": 5,
        }
        run = self.run_scene(duration=1.5, cloths={"c": sheet})
        end = run["cloths/c/position"][-1]
        np.testing.assert_allclose(*end[np.transpose(seams)], atol=1e-5)
        self.assertLess(end[0, 2], -0.15)

    def test_a_free_swing_does_not_depend_on_dt(self):
        sheet = {"grid": grid(1, 17), "pin": [0, 16]}
        ends = [self.settle(sheet, 0.5, dt=dt)[-1, 144] for dt in [1 / 60, 1 / 480]]
        print(f"{1000 * np.linalg.norm(ends[0] - ends[1]):.1f} mm apart")
        self.assertLess(np.linalg.norm(ends[0] - ends[1]), 0.015)

    def test_a_level_sheet_falls_at_the_speed_where_drag_meets_its_weight(self):
        sheet = {"grid": grid(1, 6), "wind": [0, 0, 0.5]}
        run = self.run_scene(duration=1.5, record=ENDS_ONLY, cloths={"c": sheet})
        terminal = np.sqrt(0.2 * G / (0.5 * 1.2 * 1.2))
        self.assert_close(0.5 - run["cloths/c/velocity"][-1, :, 2].mean(), terminal, 0.01)

    def test_a_stretched_sheet_narrows_by_poissons_ratio_at_any_stiffness(self):
        for young, poisson in [(1e6, 0.3), (1e6, 0.45), (2e11, 0.3)]:
            material = {"young": young, "poisson": poisson, "density": 1000}
            strip = {"grid": grid([0.1, 0.6], [5, 13]), "euler": ["90 deg", 0, 0], "damping": 50}
            strip |= {"material": material, "pin": list(range(60, 65))}
            start, end = self.settle(strip, 0.5, gravity=[0, 0, -G * min(young / 1e6, 1e4)])
            along = (end[37, 2] - end[27, 2]) / (start[37, 2] - start[27, 2]) - 1
            across = (end[34, 0] - end[30, 0]) / (start[34, 0] - start[30, 0]) - 1
            self.assert_close(-across / along, poisson, 0.03)

    def test_a_balloon_swells_as_laplace_says(self):
        for method, share in [("auto", 0.03), ("fem", 0.05)]:
            self.check_balloon(method, share)

    def check_balloon(self, method, share):
        balloon = {
            "asset": "ball",
            "method": method,
            "material": {"young": 1e6, "poisson": 0.3},
            "pressure": 8,
        }
        start, end = self.settle(
            {**balloon, "damping": 150},
            0.2,
            gravity=NO_GRAVITY,
            assets={"ball": {"shape": ball(0.5)}},
        )
        strain = np.linalg.norm(end, axis=1).mean() / np.linalg.norm(start, axis=1).mean() - 1
        tension = 8 / (1 + strain) ** 3 * 0.5 * (1 + strain) ** 2 / 2
        self.assert_close(strain, tension * (1 - 0.3) / 200, share)


class Contacts(DeformableTest):
    def test_friction_holds_a_sheet_on_every_shape_up_to_its_angle(self):
        square = [[-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]]
        tops = {
            "plane": ("plane", 0),
            "box": (box(4, 4, 2), 1),
            "cylinder": ({"type": "cylinder", "radius": 2, "length": 2}, 1),
            "hull": ({"type": "hull", "points": [*square, [0, 0, -1]]}, 0),
            "mesh": ({"type": "mesh", "vertices": square, "triangles": [[0, 1, 2], [0, 2, 3]]}, 0),
            "heightfield": ({"type": "heightfield", "size": [4, 4], "heights": [[0] * 30] * 30}, 0),
        }
        for name, (shape, top) in tops.items():
            for degrees in [25, 35]:
                with self.subTest(shape=name, degrees=degrees):
                    sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
                    run = self.run_scene(
                        duration=1,
                        record=ENDS_ONLY,
                        gravity=[G * sine, 0, -G * cosine],
                        bodies={"b": {"type": "static", "shape": shape, "position": [0, 0, -top]}},
                        cloths={"c": {"grid": grid(0.2, 5), "position": [0, 0, 0.0075]}},
                    )
                    slide = max(G * (sine - 0.6 * cosine) / 2, 0)
                    end = centre(run, "cloths/c")[-1]
                    self.assertAlmostEqual(end[0], slide, delta=0.01 * slide + 2e-4)
                    self.assertAlmostEqual(end[2], 0.0075, delta=1e-4)

    def test_a_ball_smaller_than_a_cell_does_not_fall_through(self):
        border = [i for i in range(25) if i % 5 in (0, 4) or i // 5 in (0, 4)]
        for shape in [ball(0.03), box(0.05, 0.05, 0.05)]:
            run = self.run_scene(
                duration=1,
                bodies={"b": {"shape": shape, "position": [0.1, 0.06, 0.5]}},
                cloths={"c": {"grid": grid(1, 5), "pin": border, "rest_offset": 0.005}},
            )
            self.assertGreater(of_body(run, "position", "b")[:, 2].min(), -0.1)

    def test_a_fast_or_heavy_ball_does_not_pass_through(self):
        sheet = {"grid": grid(1, 16), "pin": [0, 15, 240, 255]}
        for mass, speed, gravity in [(0.05, 100, 0), (100, 0, G)]:
            thrown = {"shape": ball(0.03), "mass": mass, "velocity": [0, 0, -speed]}
            run = self.run_scene(
                duration=0.8 if gravity else 0.2,
                gravity=[0, 0, -gravity],
                bodies={"b": {**thrown, "position": [0.01, 0.02, 0.3 if speed else 0.06]}},
                cloths={"c": sheet},
            )
            self.assertGreater(of_body(run, "position", "b")[:, 2].min(), -0.12)

    def test_a_cloth_on_a_cloth_stays_up_to_the_angle_of_friction(self):
        for degrees, slides in [(37, False), (40, True)]:
            sine, cosine = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
            cloth = {"material": {"friction": 0.8}}
            run = self.run_scene(
                duration=1,
                gravity=[G * sine, 0, -G * cosine],
                bodies={"ground": {**GROUND["ground"], "material": {"friction": 2}}},
                cloths={
                    "a": {**cloth, "grid": grid(0.8, 17), "position": [0, 0, 0.0075]},
                    "b": {**cloth, "grid": grid(0.2, 5), "position": [-0.19, 0.01, 0.0225]},
                },
            )
            x = centre(run, "cloths/b")[:, 0]
            expected = G * (sine - 0.8 * cosine) * 0.75 / 2 if slides else 0
            friction_error = 0.01 * G * 0.8 * cosine * 0.75 / 2 if slides else 1e-5
            self.assertAlmostEqual(x[-1] - x[30], expected, delta=friction_error)

    def test_a_pinch_holds_a_towel_if_its_friction_can(self):
        pad = {
            "shape": box(0.02, 0.01, 0.03),
            "mass": 0.05,
            "gravity_scale": 0,
            "material": "rubber",
        }
        pad["lock"] = ["x", "z", "rx", "ry", "rz"]
        # The towel weighs 0.177 N, and each pad has a friction of 1.
        for force, holds in [(20, True), (0.12, True), (0.07, False)]:
            run = self.run_scene(
                duration=0.7,
                materials={"rubber": {"friction": 1}},
                bodies={
                    n: {**pad, "position": [0.003, y, 0.13]}
                    for n, y in [("a", -0.00725), ("b", 0.00725)]
                },
                cloths={"c": {"grid": grid(0.3, 21), "euler": UPRIGHT, "material": "rubber"}},
                events={
                    n: {"type": "force", "body": n, "force": [0, f, 0]}
                    for n, f in [("a", force), ("b", -force)]
                },
            )
            self.assertEqual(run["cloths/c/position"][-1, 409, 2] > 0.125, holds, force)

    def test_a_heavy_box_comes_to_rest_on_two_light_cloths(self):
        sheet = {"grid": grid(0.5, 11), "rest_offset": 0.002}
        run = self.run_scene(
            duration=1,
            bodies={
                **GROUND,
                "box": {"shape": box(0.2, 0.2, 0.2), "mass": 100, "position": [0.01, 0.02, 0.3]},
            },
            cloths={
                "a": {**sheet, "position": [0, 0, 0.003]},
                "b": {**sheet, "position": [0, 0, 0.01], "euler": [0, 0, 0.4]},
            },
        )
        height = of_body(run, "position", "box")[:, 2] - 0.1
        self.assertGreater(height.min(), 0.005)
        self.assertLess(height[15:].max(), 0.009)
        self.assertEqual(count_crossings(run, ["cloths/a", "cloths/b"]), 0)

    def test_a_kinematic_press_may_close_far_within_the_offsets(self):
        keyframes = [{"time": 0.3, "position": [0, 0, 0.051]}]
        press = {"type": "kinematic", "shape": box(0.1, 0.1, 0.1), "position": [0, 0, 0.1]}
        run = self.run_scene(
            duration=0.5,
            bodies={**GROUND, "press": {**press, "keyframes": keyframes}},
            cloths={"c": {"grid": grid(0.4, 11), "position": [0, 0, 0.006]}},
        )
        self.assertTrue(0 < run["cloths/c/position"][-1, 60, 2] < 0.001)
        self.assertLess(of_body(run, "deformable_force", "press")[-1, 2], 5e4)

    def test_the_edge_of_a_mesh_does_not_cut_into_it(self):
        run = self.run_scene(
            duration=0.7,
            assets={"top": {"shape": box(0.8, 0.8, 0.04)}},
            bodies={"table": {"type": "static", "asset": "top"}},
            cloths={"c": {"grid": grid(1.4, 21), "position": [0, 0, 0.06], "euler": [0, 0, 0.3]}},
        )
        corners = run["cloths/c/position"][::6, run["cloths/c/triangles"].astype(int)]
        points = np.einsum(
            "sk,ftkd->ftsd", np.random.default_rng(0).dirichlet([0.3] * 3, 60), corners
        )
        self.assertLess(([0.4, 0.4, 0.02] - abs(points)).min(-1).max(), 0)
        self.assertLess(corners[-1, ..., 2].min(), -0.25)

    def test_a_sheet_dropped_edge_on_into_a_heap_never_crosses_itself(self):
        sheet = {"grid": grid(1, 24), "position": [0, 0, 0.55], "euler": ["89 deg", "2 deg", 0]}
        run = self.run_scene(duration=1.2, record={"every": 24}, bodies=GROUND, cloths={"c": sheet})
        end = run["cloths/c/position"][-1]
        self.assertLess(end[:, 2].max(), 0.3)
        self.assertLess(np.ptp(end[:, 1]), 0.6)
        for frame in [1, 2, 3]:
            self.assertEqual(count_crossings(run, ["cloths/c"], frame), 0)

    def test_a_sheet_on_a_spinning_ball_turns_with_it_and_never_crosses_itself(self):
        spinner = {"type": "kinematic", "shape": ball(0.2), "position": [0, 0, 0.2]}
        run = self.run_scene(
            duration=1.2,
            record={"every": 24},
            bodies={**GROUND, "ball": {**spinner, "angular_velocity": [0, 0, 4]}},
            cloths={"c": {"grid": grid(1, 24), "position": [0, 0, 0.42]}},
        )
        end, velocity = run["cloths/c/position"][-1], run["cloths/c/velocity"][-1]
        self.assertGreater(np.linalg.norm(end - [0, 0, 0.2], axis=1).min(), 0.2)
        self.assertGreater(np.cross(end, velocity)[:, 2].mean(), 0.02)
        for frame in [1, 2, 3]:
            self.assertEqual(count_crossings(run, ["cloths/c"], frame), 0)

    def test_two_fast_ribbons_meet_edge_to_edge(self):
        ribbon = {"grid": grid([1, 0.02], 2), "rest_offset": 0.002}
        cloths = {
            "a": {**ribbon, "pin": [0, 1, 2, 3]},
            "b": {**ribbon, "position": [0, 0, 0.1], "euler": [0, 0, 1.5], "velocity": [0, 0, -30]},
        }
        run = self.run_scene(steps=3, gravity=NO_GRAVITY, cloths=cloths)
        self.assertGreater(centre(run, "cloths/b")[-1, 2], 0)

    def test_the_independent_test_sees_sheets_that_pass_through_each_other(self):
        sheet = {"grid": grid(1, 4), "mask": 0}
        cloths = {
            "a": sheet,
            "b": {**sheet, "euler": [1, 0.3, 0.2], "position": [0.01, 0.02, 0.03]},
        }
        run = self.run_scene(steps=1, cloths=cloths)
        self.assertGreater(count_crossings(run, ["cloths/a", "cloths/b"]), 0)


class Limits(DeformableTest):
    def test_a_step_past_the_stability_limit_is_sub_stepped_or_refused(self):
        for method in ["explicit", "semi_implicit"]:
            stiff = {
                "grid": grid(1, 6),
                "method": method,
                "material": {"young": 1e9},
                "pin": [0, 5],
            }
            run = self.run_scene(duration=0.5, cloths={"c": stiff})
            self.assertLess(abs(run["cloths/c/velocity"]).max(), 10)
            scene = self.scene(steps=1, solver={"max_substeps": 20}, cloths={"c": stiff})
            done = self.refused(
                "simulate", scene, "-o", "a.h5", saying="needs sub-steps of at most"
            )
            self.assertIn("solver.max_substeps", done.stderr)

    def test_implicit_springs_are_stable_far_past_that_limit(self):
        stiff = {
            "grid": grid(1, 6),
            "method": "implicit",
            "material": {"young": 1e9},
            "pin": [0, 5],
        }
        run = self.run_scene(duration=1, solver={"max_substeps": 4}, cloths={"c": stiff})
        self.assertLess(abs(run["cloths/c/position"]).max(), 1.6)
        self.assertEqual(run["report"]["warnings"], [])

    def test_bad_input_names_its_cause(self):
        sheet = {"grid": grid(1, 4)}
        for cloth, saying in [
            ({}, "it has no shape"),
            ({**sheet, "pin": [16]}, "count from 0 to 15"),
            ({**sheet, "pin_box": {"min": [5, 5, 5], "max": [6, 6, 6]}}, "no vertex of cloth 'c'"),
            ({**sheet, "pressure": 10}, "a grid has no inside"),
            ({**sheet, "pin": {"min": [0, 0, 0], "max": [1, 1, 1]}}, "use `pin_box`"),
            ({**sheet, "method": "xbpd"}, "xpbd"),
            ({**sheet, "seams": [[0, 16]]}, "has no vertex 16"),
            (
                {**sheet, "method": "xpbd", "rest_offset": 0.1, "contact_offset": 0.05},
                "not above rest_offset",
            ),
            ({"grid": grid(1, 50000)}, "more than 2000000 vertices"),
        ]:
            with self.subTest(saying):
                scene = self.scene(steps=1, cloths={"c": cloth})
                done = self.refused("simulate", scene, "-o", "a.h5", saying=saying)
                self.assertIn("scene.yaml:1:", done.stderr)
