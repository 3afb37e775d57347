"""Position-based fluids and grains against hydrostatics and published experiments."""

import numpy as np
from deformable_runs import ENDS_ONLY, NO_GRAVITY, DeformableTest, ball, box, centre, tank
from recordings import GROUND, G, of_body


# Martin and Moyce 1952, for a column twice as high as wide: the front, and the height at the wall.
FRONT_TIMES = [
    0.41,
    0.84,
    1.19,
    1.43,
    1.63,
    1.83,
    1.98,
    2.2,
    2.32,
    2.51,
    2.65,
    2.83,
    2.98,
    3.11,
    3.33,
]
FRONTS = [1.11, 1.22, 1.44, 1.67, 1.89, 2.11, 2.33, 2.56, 2.78, 3.0, 3.22, 3.44, 3.67, 3.89, 4.11]
HEIGHT_TIMES = [0.56, 0.77, 0.93, 1.08, 1.28, 1.46, 1.66, 1.84, 2.0, 2.21]
HEIGHTS = [0.94, 0.89, 0.83, 0.78, 0.72, 0.67, 0.61, 0.56, 0.5, 0.44]


def block(size, spacing, **more):
    """It stands on z = 0, from x = 0 on."""
    position = [size[0] / 2, 0, size[2] / 2]
    return {"shape": box(*size), "position": position, "spacing": spacing, **more}


def toe(distances, spacing):
    """Where a deposit ends, without the strays that lie more than a particle beyond it."""
    ordered = np.append(np.sort(distances), np.inf)
    return ordered[np.argmax(np.diff(ordered) > spacing)] + spacing / 2


class Fluids(DeformableTest):
    def scene(self, particles, **scene):
        named = {name: {**own, "method": "pbf"} for name, own in particles.items()}
        return super().scene(particles=named, **scene)

    def test_case_19_a_column_keeps_its_level_and_loads_its_tank(self):
        water = block([0.2, 0.2, 0.5], 0.02)
        run = self.run_scene(duration=1.5, bodies=tank(0, 0.2, 0.2), particles={"p": water})
        self.assert_close(2 * centre(run, "particles/p")[-30:, 2].mean(), 0.5, 0.01)
        loads = np.linalg.norm(run["bodies/deformable_force"][-30:].mean(0), axis=1)
        self.assert_close(loads[0], 196.2, 0.05)
        for load in loads[1:]:
            self.assert_close(load, 245.25, 0.05)
        middle = abs(run["particles/p/position"][-30:, :, 2] - 0.25) < 0.04
        self.assert_close(run["particles/p/pressure"][-30:][middle].mean(), 2452.5, 0.05)

    def test_case_20_a_dam_break_follows_martin_and_moyce(self):
        width, fronts = 0.05715, []
        for across in [8, 16, 32]:
            spacing = width / across
            water = block([width, 4 * spacing, 2 * width], spacing, max_speed=2)
            run = self.run_scene(
                dt=0.005, duration=0.185, bodies=tank(0, 1, 4 * spacing), particles={"p": water}
            )
            place, time = run["particles/p/position"], run["frames/time"]
            front = (np.quantile(place[..., 0], 0.995, axis=1) + spacing / 2) / width
            fronts.append(np.interp(FRONT_TIMES, time * np.sqrt(2 * G / width), front))
            top = np.where(place[..., 0] < width / 4, place[..., 2], 0).max(1) + spacing / 2
            heights = np.interp(HEIGHT_TIMES, time * np.sqrt(G / width), top / (2 * width))
            errors = fronts[-1] / FRONTS - 1, heights / HEIGHTS - 1
            print(across, "across:", *(f"{e.min():+.1%} to {e.max():+.1%}" for e in errors))
        self.assertLess(abs(errors[0]).max(), 0.15)
        self.assertLess(abs(errors[1]).max(), 0.15)
        self.assertLess(abs(fronts[2] - fronts[1]).max(), abs(fronts[1] - fronts[0]).max())

    def test_a_box_of_half_the_density_floats_half_under(self):
        raft = {
            "shape": box(0.2, 0.2, 0.12),
            "material": {"density": 500},
            "position": [0.2, 0, 0.25],
        }
        run = self.run_scene(
            duration=3,
            bodies={**tank(0, 0.4, 0.4), "raft": raft},
            particles={"p": block([0.4, 0.4, 0.16], 0.02)},
        )
        level = 0.16 + 0.2 * 0.2 * 0.06 / 0.4**2
        under = level - (of_body(run, "position", "raft")[-60:, 2].mean() - 0.06)
        self.assert_close(under, 0.06, 0.1)

    def test_viscosity_spreads_momentum_from_a_belt_as_stokes_found(self):
        """In the middle of a wide pool, the mean speed times the depth is 2 U sqrt(nu t / pi)."""
        bodies = {"floor": {**GROUND["ground"], "surface_velocity": [0.01, 0, 0]}}
        syrup = {
            **block([0.2, 0.2, 0.06], 0.01, viscosity=10, max_speed=0.8),
            "position": [0, 0, 0.03],
        }
        run = self.run_scene(
            duration=0.05, gravity=NO_GRAVITY, bodies=bodies, particles={"p": syrup}
        )
        place, velocity = run["particles/p/position"][-1], run["particles/p/velocity"][-1]
        speeds = velocity[(abs(place[:, :2]) < 0.03).all(1), 0]
        self.assert_close(speeds.mean() * 0.06, 0.02 * np.sqrt(0.01 * 0.05 / np.pi), 0.1)

    def test_the_lighter_of_two_phases_ends_on_top(self):
        oil = block([0.2, 0.06, 0.09], 0.015, material={"density": 400})
        water = {**block([0.2, 0.06, 0.09], 0.015), "position": [0.1, 0, 0.135]}
        run = self.run_scene(
            duration=3,
            gravity=[1, 0, -G],
            bodies=tank(0, 0.2, 0.06),
            particles={"o": oil, "w": water},
        )
        heights = [np.median(run[f"particles/{name}/position"][-1, :, 2]) for name in "ow"]
        self.assertGreater(heights[0], heights[1] + 0.05)

    def test_surface_tension_sets_the_depth_of_a_puddle(self):
        """On a floor that it does not wet, it is twice the capillary length."""
        for size in [[0.032, 0.004, 0.008], [0.064, 0.004, 0.004]]:
            drop = block(size, 0.001, surface_tension=0.072, max_speed=0.4, damping=10)
            run = self.run_scene(duration=0.5, bodies=tank(-1, 1, 0.004), particles={"p": drop})
            end = run["particles/p/position"][-1]
            middle = abs(end[:, 0] - end[:, 0].mean()) < 0.01
            self.assert_close(2 * end[middle, 2].mean(), 2 * np.sqrt(0.072 / 9810), 0.1)

    def test_cohesion_holds_a_spinning_blob_together(self):
        gaps = []
        for cohesion in [0, 500]:
            blob = {"shape": ball(0.1), "spacing": 0.02, "angular_velocity": [0, 0, 4]}
            run = self.run_scene(
                duration=1, gravity=NO_GRAVITY, particles={"p": {**blob, "cohesion": cohesion}}
            )
            end = run["particles/p/position"][-1]
            gaps.append(np.sort(np.linalg.norm(end - end[:, None], axis=2))[:, 6])
        self.assertGreater(np.median(gaps[0]), 0.04)
        self.assertLess(gaps[1].max(), 0.04)

    def test_an_emitter_gives_its_flow_on_time(self):
        emitter = {"radius": 0.05, "speed": 2, "start": 0.1, "duration": 0.2}
        run = self.run_scene(
            duration=0.4, gravity=NO_GRAVITY, particles={"p": {"emitter": emitter, "spacing": 0.01}}
        )
        alive = run["particles/p/alive"].mean(1)
        np.testing.assert_allclose(alive[[5, 12, 19]], [0, 0.5, 1], atol=0.03)
        self.assert_close(run["particles/p/mass"].sum(), 1000 * np.pi * 0.05**2 * 0.4, 0.05)
        self.assert_close(centre(run, "particles/p")[-1, 2], 0.4, 0.02)

    def test_a_slow_fountain_wells_up_and_shoots_nothing_out(self):
        emitter = {"radius": 0.1, "speed": 0.5, "duration": 1}
        spring = {"emitter": emitter, "spacing": 0.03, "position": [0, 0, 0.3]}
        run = self.run_scene(duration=0.5, bodies=GROUND, particles={"p": spring})
        self.assertLess(run["particles/p/position"][..., 2].max(), 0.5)

    def test_a_set_that_is_wholly_buried_gets_a_warning(self):
        water = {**block([0.1, 0.1, 0.1], 0.05), "position": [0, 0, -1]}
        run = self.run_scene(steps=1, bodies=GROUND, particles={"p": water})
        self.assertIn("every particle of 'p'", run["report"]["warnings"][0])

    def test_particles_make_room_for_what_they_would_start_in(self):
        rock = {"type": "static", "shape": box(0.1, 0.1, 0.1), "position": [0.05, 0.05, 0.05]}
        sponge = {"shape": box(0.1, 0.1, 0.1), "position": [0.15, -0.05, 0.05], "rest_offset": 1e-4}
        run = self.run_scene(
            steps=0,
            bodies={"rock": rock},
            soft_bodies={"s": {**sponge, "resolution": 0.05}},
            particles={"a": block([0.2, 0.2, 0.1], 0.02), "b": block([0.2, 0.2, 0.2], 0.02)},
        )
        self.assertEqual(run["particles/a/alive"].sum(), 250)
        self.assertEqual(run["particles/b/alive"].sum(), 500)

    def test_bad_input_names_its_cause(self):
        water = block([1, 1, 1], 0.1)
        for particles, saying in [
            ({"a": {"spacing": 0.1}}, "exactly one of"),
            ({"a": block([1, 1, 1], 1e-4)}, "about 1e+12 particles"),
            ({"a": water, "b": block([1, 1, 1], 0.25)}, "within a factor of 2"),
            ({"a": {**water, "shape": "plane"}}, "no inside to fill"),
        ]:
            with self.subTest(saying):
                scene = self.scene(steps=1, particles=particles)
                self.refused("simulate", scene, "-o", "a.h5", saying=saying)


class EveryKind(DeformableTest):
    """What grains and both fluids do alike."""

    KINDS = [{"method": "auto"}, {"method": "pbf"}, {"type": "granular"}]

    def test_sets_that_do_not_meet_pass_through_each_other(self):
        for kind in self.KINDS:
            for masks, kept in [([1, 2], 1), ([3, 3], 0)]:
                with self.subTest(kind=kind, masks=masks):
                    cube = {"shape": box(0.08, 0.08, 0.08), "spacing": 0.02, **kind}
                    left = {"position": [-0.06, 0, 0], "velocity": [1, 0, 0], "group": 1}
                    right = {"position": [0.06, 0, 0], "velocity": [-1, 0, 0], "group": 2}
                    particles = {
                        "a": {**cube, **left, "mask": masks[0]},
                        "b": {**cube, **right, "mask": masks[1]},
                    }
                    run = self.run_scene(duration=0.2, gravity=NO_GRAVITY, particles=particles)
                    speed = run["particles/a/velocity"][-1, :, 0].mean()
                    self.assertAlmostEqual(speed, kept, delta=1e-4 if kept else 0.35)

    def test_a_set_falls_through_a_body_that_it_does_not_meet(self):
        shelf = {"type": "static", "shape": box(1, 1, 0.02), "position": [0, 0, -0.01], "group": 2}
        for kind in self.KINDS:
            with self.subTest(kind=kind):
                particles = {
                    "held": block([0.08] * 3, 0.02, **kind),
                    "free": {
                        **block([0.08] * 3, 0.02, mask=1, **kind),
                        "position": [-0.3, 0, 0.04],
                    },
                }
                run = self.run_scene(duration=0.2, bodies={"shelf": shelf}, particles=particles)
                self.assertGreater(run["particles/held/position"][..., 2].min(), 0)
                self.assert_close(run["particles/free/velocity"][-1, :, 2].mean(), -0.2 * G, 0.01)

    def test_an_emitter_moves_and_turns_with_its_body(self):
        """The body's z is the world's x, and its y the world's y."""
        cart = {
            "type": "kinematic",
            "shape": ball(0.02),
            "position": [0, 0, 1],
            "euler": [0, "90 deg", 0],
            "velocity": [0, 0.5, 0],
        }
        emitter = {"radius": 0.005, "speed": 1, "start": 0.1, "duration": 0.2, "body": "cart"}
        for kind in self.KINDS:
            with self.subTest(kind=kind):
                jet = {"emitter": emitter, "position": [0, 0, 0.1], "spacing": 0.02, **kind}
                run = self.run_scene(
                    duration=0.4, gravity=NO_GRAVITY, bodies={"cart": cart}, particles={"p": jet}
                )
                expected = [[0.4 - 0.02 * layer, 0.2, 1] for layer in range(10)]
                np.testing.assert_allclose(run["particles/p/position"][-1], expected, atol=1e-3)

    def test_a_sink_moves_with_its_body_and_takes_what_its_mask_names(self):
        """It sweeps half of the way through two resting blocks."""
        broom = {"type": "kinematic", "shape": ball(0.01), "velocity": [0.25, 0, 0]}
        sink = {"shape": box(0.1, 1, 1), "position": [-0.05, 0, -1], "body": "broom", "mask": 1}
        for kind in self.KINDS:
            with self.subTest(kind=kind):
                taken = block([0.2, 0.04, 0.04], 0.02, **kind)
                run = self.run_scene(
                    duration=0.4,
                    gravity=NO_GRAVITY,
                    bodies={"broom": {**broom, "position": [0, 0, 1]}},
                    particles={"a": taken, "b": {**taken, "position": [0.1, 0.2, 0], "group": 2}},
                    sinks={"drain": sink},
                )
                beyond = run["particles/a/position"][0, :, 0] > 0.1
                np.testing.assert_array_equal(run["particles/a/alive"][-1], beyond)
                self.assertEqual(run["particles/b/alive"].min(), 1)

    def test_bad_emitters_and_sinks_name_their_cause(self):
        water = {"p": block([0.1] * 3, 0.05)}
        jet = {"emitter": {"radius": 0.1, "speed": 1, "duration": 1, "body": "x"}, "spacing": 0.1}
        hull = {"type": "hull", "points": np.vstack([np.eye(3), np.zeros(3)]).tolist()}
        for more, saying in [
            ({"particles": {"p": jet}}, "'x'"),
            ({"particles": water, "sinks": {"s": {"shape": "plane", "body": "x"}}}, "'x'"),
            ({"particles": water, "sinks": {"s": {"shape": hull}}}, "cannot have this shape"),
        ]:
            with self.subTest(saying):
                self.refused("simulate", self.scene(steps=1, **more), "-o", "a.h5", saying=saying)


class Grains(DeformableTest):
    SAND = {"type": "granular", "material": {"density": 1500}}

    def test_case_21_a_round_column_runs_out_as_lube_found_and_comes_to_rest(self):
        for height, expected in [(0.1, 0.224), (0.3, 0.377)]:
            shape = {"type": "cylinder", "radius": 0.1, "length": height}
            sand = {**self.SAND, "shape": shape, "position": [0, 0, height / 2], "spacing": 0.0125}
            run = self.run_scene(duration=1, record=ENDS_ONLY, bodies=GROUND, particles={"p": sand})
            radii = np.linalg.norm(run["particles/p/position"][-1, :, :2], axis=1)
            self.assert_close(toe(radii[radii > 0.1], 0.0125), expected, 0.2)
            self.assertLess(
                np.median(np.linalg.norm(run["particles/p/velocity"][-1], axis=1)), 0.01
            )

    def test_case_22_a_column_in_a_channel_runs_out_between_sand_and_glass_beads(self):
        for spacing in [0.01, 0.005]:
            sand = block([0.1, 4 * spacing, 0.15], spacing, **self.SAND)
            run = self.run_scene(
                duration=0.8,
                record=ENDS_ONLY,
                bodies=tank(0, 1, 4 * spacing),
                particles={"p": sand},
            )
            run_out = toe(run["particles/p/position"][-1, :, 0], spacing)
            print(f"spacing {spacing}: {run_out:.3f} m")
            self.assertTrue(0.28 < run_out < 0.37, run_out)

    def test_cohesion_keeps_a_castle_standing(self):
        castle = block([0.1, 0.1, 0.1], 0.0125, cohesion=1000, **self.SAND)
        run = self.run_scene(duration=1, bodies=GROUND, particles={"p": castle})
        self.assert_close(centre(run, "particles/p")[-1, 2], 0.05, 0.1)
