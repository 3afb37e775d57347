"""Soft bodies against beam theory and Hooke's law."""

import numpy as np
from deformable_runs import (
    NO_GRAVITY,
    DeformableTest,
    ball,
    box,
    cell_volumes,
    centre,
    count_crossings,
)
from harness import SHARED, needs_shared
from recordings import GROUND, G

MODELS = ["corotated", "neo_hookean"]
ENDS_ONLY = {"every": 0}


def beam(across, **more):
    return {
        "shape": box(1, 0.1, 0.1),
        "resolution": 0.1 / across,
        "position": [0.5, 0, 0],
        "material": {"young": 1e8, "poisson": 0.3},
        "pin": {"min": [-1, -1, -1], "max": [0.001, 1, 1]},
        "self_collision": False,
        **more,
    }


def tip_drop(run):
    position = run["soft_bodies/s/position"]
    tip = position[0, :, 0] > 0.9999
    return (position[0, tip, 2] - position[:, tip, 2]).mean(1)


class Beams(DeformableTest):
    def test_case_15_a_cantilever_sags_under_its_weight_converging(self):
        errors = []
        for across in [2, 4, 6]:
            run = self.run_scene(duration=0.2, soft_bodies={"s": beam(across, damping=55)})
            errors.append(abs(tip_drop(run)[-1] / 14.865e-3 - 1))
            print(f"{across} across: {1000 * tip_drop(run)[-1]:.3f} mm")
        self.assertEqual(errors, sorted(errors, reverse=True))
        self.assertLess(errors[-1], 0.05)

    def test_cases_14_and_16_a_tip_load_sets_it_swinging_about_its_deflection(self):
        face = {"min": [0.5, -1, -1], "max": [1, 1, 1]}
        run = self.run_scene(
            dt=0.004,
            duration=0.2,
            gravity=NO_GRAVITY,
            soft_bodies={"s": beam(7)},
            bodies={"plate": {"shape": box(0.01, 0.1, 0.1), "mass": 0.01, "position": [1, 0, 0]}},
            attachments={"a": {"deformable": "s", "to": "plate", "box": face}},
            events={"load": {"type": "force", "body": "plate", "force": [0, 0, -10]}},
        )
        drop, time = tip_drop(run), run["frames/time"]

        def fit(frequency):
            waves = np.stack([np.ones_like(time), np.cos(2 * np.pi * frequency * time)], 1)
            return np.linalg.lstsq(waves, drop, rcond=None)

        frequency = min(np.arange(4, 7, 0.005), key=lambda f: fit(f)[1][0])
        self.assert_close(frequency, 5.1083, 0.05)
        self.assert_close(fit(frequency)[0][0], 4.0306e-3, 0.05)

    def test_case_17_a_bar_stretches_under_its_weight_at_any_dt(self):
        for model in MODELS:
            for dt in [1 / 60, 1 / 120]:
                bar = beam(3, model=model, material={"young": 1e6, "poisson": 0}, damping=90)
                run = self.run_scene(
                    dt=dt,
                    duration=0.4,
                    gravity=[G, 0, 0],
                    record=ENDS_ONLY,
                    soft_bodies={"s": {**bar, "record": ["stress"]}},
                )
                start, end = run["soft_bodies/s/position"][:, :, 0]
                self.assert_close((end - start)[start > 0.9999].mean(), 4.905e-3, 0.02)
                middles = start[run["soft_bodies/s/cells"].astype(int)].mean(1)
                top = np.polyfit(middles, run["soft_bodies/s/stress"][-1, :, 0], 1)[1]
                self.assert_close(top, 9810, 0.02)


class Solids(DeformableTest):
    def test_at_a_poisson_ratio_of_a_half_it_keeps_its_volume_and_does_not_lock(self):
        for model in MODELS:
            bar = beam(3, model=model, material={"young": 1e5, "poisson": 0.5}, damping=30)
            run = self.run_scene(duration=0.6, gravity=[G, 0, 0], soft_bodies={"s": bar})
            volumes = cell_volumes(run, "soft_bodies/s").sum(1)
            self.assert_close(volumes[-1], volumes[0], 0.001)
            self.assert_close(run["soft_bodies/s/position"][-1, :, 0].max() - 1, 0.04905, 0.07)

    def test_it_recovers_from_being_flat_a_point_or_inside_out(self):
        for model in MODELS:
            for prestretch in [[1, 1, 0], [0, 0, 0], [1, 1, -0.7], [3, -0.2, 0.5]]:
                with self.subTest(model=model, prestretch=prestretch):
                    cube = {
                        "shape": box(1, 1, 1),
                        "resolution": 0.25,
                        "model": model,
                        "material": {"young": 1e5, "poisson": 0.4},
                        "prestretch": prestretch,
                        "damping": 20,
                        "self_collision": False,
                    }
                    run = self.run_scene(duration=2, gravity=NO_GRAVITY, soft_bodies={"s": cube})
                    volumes = cell_volumes(run, "soft_bodies/s")
                    self.assertLessEqual(volumes[0].max(), 0)
                    self.assertGreater(volumes[-1].min(), 0.95 * 0.25**3 / 6)
                    self.assertAlmostEqual(volumes[-1].sum(), 1, delta=0.01)

    def test_a_free_spin_keeps_its_angular_momentum_even_with_internal_damping(self):
        for model in MODELS:
            top = {"shape": box(0.4, 0.2, 0.1), "resolution": 0.05, "model": model}
            top |= {"angular_velocity": [0, 0, 10], "internal_damping": 20}
            run = self.run_scene(duration=2, gravity=NO_GRAVITY, soft_bodies={"s": top})
            spin = np.cross(run["soft_bodies/s/position"], run["soft_bodies/s/velocity"])[..., 2]
            first, last = spin[[0, -1]] @ run["soft_bodies/s/mass"][0]
            # The lookahead of a tenth of a sub-step h drains it at the rate 0.1 h w^2.
            self.assert_close(last, first, 0.015)

    def test_a_block_laid_on_the_ground_rests_there_with_its_weight(self):
        block = {"shape": box(0.2, 0.2, 0.2), "resolution": 0.05, "position": [5000, 0, 0.1]}
        run = self.run_scene(
            duration=1, bodies=GROUND, soft_bodies={"s": {**block, "internal_damping": 50}}
        )
        self.assertLess(centre(run, "soft_bodies/s")[:, 2].max(), 0.11)
        self.assert_close(-run["bodies/deformable_force"][-20:, 0, 2].mean(), 8 * G, 0.01)

    def test_a_fine_surface_on_coarse_cells_collides_with_another_and_the_ground(self):
        soft = {"asset": "ball", "resolution": 0.12, "material": {"young": 1e5}}
        run = self.run_scene(
            duration=0.6,
            assets={"ball": {"shape": ball(0.15)}},
            bodies=GROUND,
            soft_bodies={
                "a": {**soft, "position": [0, 0, 0.16]},
                "b": {**soft, "position": [0.01, 0, 0.7]},
            },
        )
        surface = run["soft_bodies/a/surface"]
        self.assertGreater(surface.shape[1], 2 * run["soft_bodies/a/position"].shape[1])
        self.assertGreater(surface[..., 2].min(), -0.002)
        apart = centre(run, "soft_bodies/b") - centre(run, "soft_bodies/a")
        closest = np.linalg.norm(apart, axis=1).argmin()
        self.assertTrue(0.2 < np.linalg.norm(apart[closest]) < 0.3)
        self.assertEqual(count_crossings(run, ["soft_bodies/a", "soft_bodies/b"], closest), 0)

    def test_a_hoop_that_caves_in_lands_on_itself(self):
        def part(size, x, z):
            return {"shape": box(*size), "position": [x, 0, z]}

        parts = [part([1, 0.1, 0.05], 0, 0.025), part([0.05, 0.1, 0.1], -0.475, 0.1)]
        shape = {"type": "compound", "parts": [*parts, part([0.8, 0.1, 0.05], -0.1, 0.175)]}
        hook = {"shape": shape, "resolution": 0.05, "material": {"young": 2e5}, "damping": 5}
        hook["pin"] = {"min": [-1, -1, -1], "max": [1, 1, 0.001]}
        for collides in [True, False]:
            run = self.run_scene(
                duration=0.6, soft_bodies={"s": {**hook, "self_collision": collides}}
            )
            lowest = run["soft_bodies/s/position"][..., 2].min()
            self.assertEqual(lowest > -1e-6, collides)

    def test_a_stiffness_that_the_step_cannot_follow_gets_a_warning_with_the_remedy(self):
        steel = beam(2, material={"young": 2e11})
        run = self.run_scene(steps=5, solver={"max_substeps": 100}, soft_bodies={"s": steel})
        (warning,) = run["report"]["warnings"]
        self.assertRegex(warning, "soft body 's' needs .* of its stiffness")
        self.assertIn("raise solver.max_substeps to", warning)
        self.assertLess(tip_drop(run)[-1], 0.05)

    @needs_shared
    def test_a_real_mesh_lands_whole(self):
        cow = {"file": str(SHARED / "meshes" / "spot.obj"), "fit": 1, "center": True, "tets": 0.12}
        soft = {"asset": "cow", "position": [0, 0, 0.6], "material": {"young": 3e5}}
        run = self.run_scene(
            duration=0.4, assets={"cow": cow}, bodies=GROUND, soft_bodies={"s": soft}
        )
        self.assertGreater(run["soft_bodies/s/surface"][..., 2].min(), -0.01)
        self.assertGreater(cell_volumes(run, "soft_bodies/s")[-1].min(), 0)
        self.kiln("replay", "run.h5")
