"""Sensors, queries, triggers, events, characters and recorded contacts see deformables."""

import numpy as np
from deformable_runs import NO_GRAVITY, DeformableTest, ball, box, centre, grid, momentum
from recordings import GROUND, G, of_body
from robot_runs import slider

BLOCK = {"shape": box(0.2, 0.2, 0.2), "resolution": 0.1, "internal_damping": 50}
DOWN = [0, "90 deg", 0]
SHEET = {"grid": grid(1, 3), "pin": list(range(9)), "position": [0, 0, 0.5]}


class Sensors(DeformableTest):
    def test_contacts_and_a_contact_sensor_have_a_soft_bodys_weight(self):
        run = self.run_scene(
            duration=2,
            bodies=GROUND,
            cloths={"c": {"grid": grid(1, 3), "rest_offset": 0.01, "position": [3, 0, 0.01]}},
            soft_bodies={"s": {**BLOCK, "position": [0.3, 0, 0.11]}},
            sensors={
                "all": {"type": "contact", "body": "ground"},
                "one": {"type": "contact", "body": "ground", "against": "s"},
            },
        )
        self.assertEqual(run["deformables/name"], ["c", "s"])
        (row,) = np.flatnonzero((run["contacts/step"] == 30) & (run["contacts/deformable_b"] == 1))
        self.assertEqual(run["contacts/bodies"][row].tolist(), [0, -1])
        np.testing.assert_allclose(run["contacts/position"][row], [0.3, 0, 0], atol=1e-3)
        self.assert_close(run["contacts/impulse"][row, 2] * 60, 8 * G, 0.01)
        self.assertLess(run["contacts/step"].max(), 110)  # Both sleep by then.
        for frame in [30, -1]:
            self.assert_close(-run["sensors/one/force"][frame, 2], 8 * G, 0.01)
            self.assert_close(-run["sensors/all/force"][frame, 2], 8.2 * G, 0.01)

    def test_a_robots_joint_feels_the_load_and_its_moment(self):
        lift = slider(1, "0 0 1", shape='box size="0.8 0.8 0.1"')
        run = self.run_scene(
            duration=1.5,
            robots={
                "r": {
                    "xml": lift,
                    "joints": {"rail": {"drive": {"stiffness": 4e4, "damping": 1e3}}},
                }
            },
            soft_bodies={"s": {**BLOCK, "position": [0.2, 0, 0.16]}},
            sensors={"load": {"type": "joint", "joint": "r/rail"}},
        )
        self.assert_close(run["sensors/load/force"][-1, 2], 9 * G, 0.01)
        self.assert_close(-run["sensors/load/torque"][-1, 1], 8 * G * 0.2, 0.01)

    def test_rays_and_queries_find_each_kind_where_it_is(self):
        places = {"c": 0, "s": 2, "r": 4}
        down = {"direction": [0, 0, -1], "distance": 5}
        run = self.run_scene(
            steps=12,
            bodies=GROUND,
            cloths={"c": SHEET},
            soft_bodies={"s": {**BLOCK, "position": [2, 0, 0.5]}},
            rods={"r": {"points": [[4, -1, 0.5], [4, 1, 0.5]], "radius": 0.05}},
            sensors={
                n: {"type": "rays", "position": [x + 0.03, 0.01, 1], "euler": DOWN}
                for n, x in places.items()
            },
            queries={
                **{
                    n: {"type": "raycast", "position": [x + 0.03, 0.01, 1], **down}
                    for n, x in places.items()
                },
                "sweep": {"type": "sweep", "shape": ball(0.1), "position": [0.1, 0, 1], **down},
                "overlap": {"type": "overlap", "shape": ball(0.1), "position": [0.1, 0, 0.57]},
                "masked": {"type": "raycast", "position": [0, 0, 1], "mask": 2, **down},
            },
        )
        fall = G * run["frames/time"] ** 2 / 2
        for index, (name, distance) in enumerate(
            [("c", 0.5 + 0 * fall), ("s", 0.4 + fall), ("r", 0.46 + fall)]
        ):
            np.testing.assert_allclose(run[f"sensors/{name}/distance"].ravel(), distance, atol=1e-4)
            np.testing.assert_allclose(run["queries/distance"][:, index], distance, atol=1e-4)
        np.testing.assert_allclose(run["queries/distance"][-1, 3:5], [0.4, -0.03], atol=1e-4)
        self.assertEqual(run["queries/deformable"][-1].tolist(), [0, 1, 2, 0, 0, -1])
        self.assertEqual(run["queries/count"][-1].tolist(), [2, 2, 2, 2, 1, 0])

    def test_a_trigger_sees_a_cloth_fall_through_it(self):
        gate = {
            "type": "static",
            "shape": box(0.1, 0.1, 0.4),
            "position": [0.2, 0.1, -0.5],
            "trigger": True,
        }
        run = self.run_scene(
            duration=0.6,
            bodies={"gate": gate},
            cloths={"c": {"grid": grid(1, 2)}},
            sensors={"in": {"type": "trigger", "body": "gate", "against": "c"}},
        )
        steps = np.ceil(60 * np.sqrt(2 * np.array([0.3, 0.7]) / G))
        np.testing.assert_array_equal(run["triggers/step"], steps)
        self.assertEqual(run["triggers/entered"].tolist(), [1, 0])
        self.assertEqual(run["triggers/deformable"].tolist(), [0, 0])
        self.assertEqual(run["sensors/in/occupied"].sum(), steps[1] - steps[0])


class Events(DeformableTest):
    def test_forces_impulses_and_velocities_act_on_all_of_it(self):
        run = self.run_scene(
            duration=1.5,
            gravity=NO_GRAVITY,
            soft_bodies={"s": BLOCK},
            events={
                "kick": {"time": 0.1, "type": "impulse", "body": "s", "impulse": [8, 0, 0]},
                "push": {
                    "time": 0.2,
                    "type": "force",
                    "body": "s",
                    "force": [0, 16, 0],
                    "duration": 0.5,
                },
                "set": {"time": 1, "type": "set", "body": "s", "velocity": [0, 0, 2]},
            },
        )
        np.testing.assert_allclose(
            momentum(run, "soft_bodies/s")[[55, -1]], [[8, 8, 0], [0, 0, 16]], atol=1e-3
        )

    def test_what_only_a_body_has_is_refused(self):
        event = {"type": "set", "body": "s", "gravity_scale": 0}
        scene = self.scene(steps=1, soft_bodies={"s": BLOCK}, events={"e": event})
        self.refused("simulate", scene, "-o", "a.h5", saying="takes no 'gravity_scale'")


class Sleep(DeformableTest):
    def test_it_sleeps_with_its_load_and_wakes_when_anything_changes(self):
        weight = {"shape": box(0.1, 0.1, 0.1), "position": [0, 0, 0.27]}
        for event in [
            {"type": "set", "gravity": [0, 0, -2 * G]},
            {"type": "impulse", "body": "w", "impulse": [0, 0, -1]},
            {"type": "impulse", "body": "s", "impulse": [0, 0, -1]},
        ]:
            run = self.run_scene(
                duration=2.1,
                bodies={**GROUND, "w": weight},
                soft_bodies={"s": {**BLOCK, "position": [0, 0, 0.11]}},
                events={"e": {**event, "time": 2}},
            )
            moved = abs(np.diff(run["soft_bodies/s/position"], axis=0)).max((1, 2))
            self.assertEqual(moved[110:120].max(), 0)
            self.assertTrue(of_body(run, "asleep", "w")[110:121].all())
            self.assertGreater(moved[120], 1e-6)
            self.assertGreater(of_body(run, "position", "w")[:, 2].min(), 0.26)

    def test_one_that_drifts_slowly_goes_on(self):
        drifter = {**BLOCK, "velocity": [1e-5, 0, 0]}
        run = self.run_scene(duration=2, gravity=NO_GRAVITY, soft_bodies={"s": drifter})
        self.assert_close(centre(run, "soft_bodies/s")[-1, 0], 2e-5, 0.01)


class Characters(DeformableTest):
    WALKER = {"position": [-1, 0, 0.92], "velocity": [1, 0, 0]}

    def test_one_parts_a_curtain_and_is_stopped_by_a_pinned_solid(self):
        curtain = {"grid": grid([2, 1], [21, 11]), "euler": DOWN, "position": [0, 0, 1.2]}
        wall = {"shape": box(0.4, 2, 2), "resolution": 0.5, "position": [1.2, 0, 1.1]}
        run = self.run_scene(
            duration=2.5,
            bodies=GROUND,
            characters={"p": self.WALKER},
            cloths={"c": {**curtain, "pin_box": {"min": [-1, -1, 2.19], "max": [1, 1, 3]}}},
            soft_bodies={"s": {**wall, "pin": {"min": [0, -2, 0], "max": [2, 2, 0.11]}}},
        )
        self.assertGreater(run["cloths/c/position"][..., 0].max(), 0.5)
        self.assertAlmostEqual(of_body(run, "position", "p")[-1, 0], 0.68, delta=0.05)

    def test_one_stands_on_a_pinned_cloth(self):
        run = self.run_scene(
            duration=1, characters={"p": {"position": [0.1, 0, 1.6]}}, cloths={"c": SHEET}
        )
        self.assertAlmostEqual(of_body(run, "position", "p")[-1, 2], 1.42, delta=0.03)
