"""Soft bodies against beam theory and Hooke's law."""

import numpy as np
from deformable_runs import (
    ENDS_ONLY,
    NO_GRAVITY,
    DeformableTest,
    ball,
    box,
    cell_volumes,
    centre,
    count_crossings,
)
from harness import SHARED, needs_shared
from recordings import GROUND, G, of_body

MODELS = ["corotated", "neo_hookean"]


def beam(across=None, **more):
    """The default resolution puts one cell across it."""
    return {
        "shape": box(1, 0.1, 0.1),
        "position": [0.5, 0, 0],
        "material": {"young": 1e8, "poisson": 0.3},
        "pin": {"min": [-1, -1, -1], "max": [0.001, 1, 1]},
        **({"resolution": 0.1 / across} if across else {}),
        **more,
    }


def fit_wave(time, values, frequencies):
    """The mean and the frequency of the cosine that fits best."""

    def fit(frequency):
        waves = np.stack([np.ones_like(time), np.cos(2 * np.pi * frequency * time)], 1)
        return np.linalg.lstsq(waves, values, rcond=None)

    best = min(frequencies, key=lambda f: fit(f)[1][0])
    return fit(best)[0][0], best


def tip_drop(run):
    position = run["soft_bodies/s/position"]
    tip = position[0, :, 0] > 0.9999
    return (position[0, tip, 2] - position[:, tip, 2]).mean(1)


class Beams(DeformableTest):
    def test_case_15_a_cantilever_sags_under_its_weight(self):
        for across in [None, 2, 4]:
            run = self.run_scene(duration=0.3, soft_bodies={"s": beam(across, damping=55)})
            self.assert_close(tip_drop(run)[-1], 14.865e-3, 0.03)

    def test_explicit_tetrahedra_need_six_across_for_that(self):
        errors = []
        for across in [2, 6]:
            explicit = beam(across, method="explicit", damping=55, self_collision=False)
            run = self.run_scene(duration=0.2, soft_bodies={"s": explicit})
            errors.append(abs(tip_drop(run)[-1] / 14.865e-3 - 1))
            print(f"{across} across: {1000 * tip_drop(run)[-1]:.3f} mm")
        self.assertLess(errors[1], min(errors[0], 0.05))

    def test_sag_and_first_period_are_right_from_rubber_to_steel(self):
        for young in [1e6, 1e9, 2e11]:
            # Gravity keeps the sag small, and the step follows the period.
            gravity, frequency = min(G * young / 1e9, G), 5.1083 * np.sqrt(young / 1e8)
            run = self.run_scene(
                dt=1 / (20 * frequency),
                steps=40,
                gravity=[0, 0, -gravity],
                soft_bodies={"s": beam(material={"young": young, "poisson": 0.3})},
            )
            mean, found = fit_wave(
                run["frames/time"], tip_drop(run), frequency * np.arange(0.8, 1.2, 0.001)
            )
            self.assert_close(mean, 14.865e-3 * gravity / G * 1e8 / young, 0.03)
            self.assert_close(found, frequency, 0.03)

    def test_a_round_bar_keeps_its_length_and_sags_as_a_beam_does(self):
        for radius in (0.005, 0.02, 0.03, 0.04, 0.1):
            young = 5e6 / radius**2
            bar = {"shape": {"type": "cylinder", "radius": radius, "length": 1}, "damping": 20}
            bar |= {"euler": [0, np.pi / 2, 0], "material": {"young": young, "density": 1000}}
            bar["pin"] = {"min": [-1, -1, -1], "max": [-0.499, 1, 1]}
            run = self.run_scene(duration=1, soft_bodies={"s": bar})
            first, *_, last = run["soft_bodies/s/position"]
            self.assertAlmostEqual(np.ptp(first[:, 0]), 1, 5)
            sag = 1000 * G / (2 * young * radius**2)
            self.assert_close((first - last)[:, 2].max(), sag, 0.07)

    def test_a_bar_twists_as_saint_venant_says(self):
        face = {"min": [0.5, -1, -1], "max": [1, 1, 1]}
        plate = {"shape": box(0.01, 0.1, 0.1), "mass": 0.01, "position": [1, 0, 0]}
        for across, share in [(None, 0.03), (4, 0.07)]:
            run = self.run_scene(
                duration=0.3,
                gravity=NO_GRAVITY,
                soft_bodies={"s": beam(across, damping=200)},
                bodies={"plate": plate},
                attachments={"a": {"deformable": "s", "to": "plate", "box": face}},
                events={"load": {"type": "force", "body": "plate", "torque": [1, 0, 0]}},
            )
            angle = 2 * run["bodies/orientation"][-1, 0, 0]
            self.assert_close(angle, 2.6 / (1e8 * 0.1406 * 0.1**4), share)

    def test_cases_14_and_16_a_tip_load_sets_it_swinging_about_its_deflection(self):
        face = {"min": [0.5, -1, -1], "max": [1, 1, 1]}
        run = self.run_scene(
            duration=0.4,
            gravity=NO_GRAVITY,
            soft_bodies={"s": beam()},
            bodies={"plate": {"shape": box(0.01, 0.1, 0.1), "mass": 0.01, "position": [1, 0, 0]}},
            attachments={"a": {"deformable": "s", "to": "plate", "box": face}},
            events={"load": {"type": "force", "body": "plate", "force": [0, 0, -10]}},
        )
        mean, frequency = fit_wave(run["frames/time"], tip_drop(run), np.arange(4, 7, 0.005))
        self.assert_close(frequency, 5.1083, 0.05)
        self.assert_close(mean, 4.0306e-3, 0.03)

    def test_case_17_a_bar_stretches_under_its_weight_at_any_dt(self):
        for model in MODELS:
            for dt in [1 / 60, 1 / 120]:
                bar = beam(model=model, material={"young": 1e6, "poisson": 0}, damping=90)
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
            self.assert_close(last, first, 0.015)

    def test_a_steel_bar_keeps_its_spin(self):
        bar = {"shape": box(1, 0.05, 0.05), "material": "steel", "angular_velocity": [0, 0, 10]}
        run = self.run_scene(duration=1, gravity=NO_GRAVITY, soft_bodies={"s": bar})
        self.assert_close(*np.linalg.norm(run["soft_bodies/s/velocity"][[-1, 0], 0], axis=1), 0.01)

    def test_a_steel_block_lands_without_gaining_energy_and_sleeps(self):
        block = {"shape": box(0.2, 0.1, 0.1), "resolution": 0.05, "material": "steel"}
        run = self.run_scene(
            duration=2,
            bodies=GROUND,
            soft_bodies={"s": {**block, "position": [0, 0, 0.5], "euler": [0.2, 0.3, 0]}},
        )
        height = centre(run, "soft_bodies/s")[:, 2]
        self.assertLess(height[25:].max(), 0.15)
        self.assertAlmostEqual(height[-1], 0.055, delta=0.001)
        np.testing.assert_array_equal(*run["soft_bodies/s/position"][-2:])
        self.assert_close(-run["bodies/deformable_force"][-1, 0, 2], 15.7 * G, 0.01)

    def test_a_bar_yields_at_its_yield_stress_and_keeps_the_stretch(self):
        face = {"min": [0.5, -1, -1], "max": [1, 1, 1]}
        material = {"young": 2e11, "poisson": 0, "yield_stress": 2e8, "hardening": 0.05}
        for share, kept in [(0.9, 0), (1.2, 0.2 * 2e8 * (1 / 1e10 - 1 / 2e11))]:
            pull = {"type": "force", "body": "plate", "force": [share * 2e6, 0, 0], "duration": 0.2}
            run = self.run_scene(
                duration=0.4,
                gravity=NO_GRAVITY,
                soft_bodies={"s": beam(material=material, damping=2e5)},
                bodies={"plate": {"shape": box(0.01, 0.1, 0.1), "position": [1, 0, 0]}},
                attachments={"a": {"deformable": "s", "to": "plate", "box": face}},
                events={"pull": pull},
            )
            stretch = run["soft_bodies/s/position"][-1, :, 0].max() - 1
            print(f"{share} of the yield stress leaves {1000 * stretch:.3f} mm")
            self.assertAlmostEqual(stretch, kept, delta=0.1 * kept + 1e-6)

    def test_a_hammer_shortens_a_steel_slug_by_its_energy_over_the_yield_force(self):
        hammer = {
            "shape": box(0.1, 0.1, 0.1),
            "mass": 20,
            "velocity": [0, 0, -4],
            "position": [0, 0, 0.075],
        }
        steel = {"preset": "steel", "friction": 0, "hardening": 1e-4}
        slug = {"shape": box(0.02, 0.02, 0.02), "resolution": 0.01, "material": steel}
        run = self.run_scene(
            steps=3,
            bodies={**GROUND, "h": hammer},
            soft_bodies={"s": {**slug, "position": [0, 0, 0.011]}},
        )
        height = np.ptp(run["soft_bodies/s/position"][..., 2], axis=1)
        self.assert_close(np.log(height[0] / height[-1]), 160 / (355e6 * 0.02**3), 0.15)

    def test_a_rubber_ball_has_its_mass_and_bounces(self):
        rubber = {
            "shape": ball(0.03),
            "resolution": 0.015,
            "material": {"young": 1e6, "poisson": 0.48},
        }
        run = self.run_scene(
            duration=0.9, bodies=GROUND, soft_bodies={"s": {**rubber, "position": [0, 0, 1]}}
        )
        self.assert_close(run["soft_bodies/s/mass"].sum(), 1000 * 4 / 3 * np.pi * 0.03**3, 0.02)
        self.assertTrue(0.6 < centre(run, "soft_bodies/s")[30:, 2].max() < 1)

    def test_cubes_may_start_exactly_on_each_other(self):
        cube = {"shape": box(0.1, 0.1, 0.1)}
        stack = {**cube, "resolution": 0.05, "repeat": {"count": [1, 1, 2], "step": [0, 0, 0.1]}}
        run = self.run_scene(
            duration=1,
            bodies={**GROUND, "top": {**cube, "position": [0, 0, 0.25]}},
            soft_bodies={"s": {**stack, "position": [0, 0, 0.05]}},
        )
        np.testing.assert_allclose(of_body(run, "position", "top")[-1], [0, 0, 0.269], atol=0.002)

    def test_a_cantilever_collapses_at_its_plastic_moment(self):
        # Its weight gives 49.05 N m at the root, and the section bears yield_stress b h^2 / 4.
        for share, collapses in [(0.7, False), (1.5, True)]:
            material = {"young": 1e10, "yield_stress": 49.05 / share / 2.5e-4, "hardening": 1e-4}
            run = self.run_scene(
                duration=0.5, soft_bodies={"s": beam(2, material=material, damping=50)}
            )
            print(f"{share} of the plastic moment: {1000 * tip_drop(run)[-1]:.3f} mm")
            self.assertEqual(tip_drop(run)[-1] > 1e-3, collapses)

    def test_the_energy_counts_what_a_swinging_beam_has_stored(self):
        limits = {"value": "energy", "above": -0.03, "below": 0.005, "when": "always"}
        run = self.run_scene(
            dt=0.002, duration=0.2, soft_bodies={"s": beam()}, expect={"kept": limits}
        )
        self.assertLess(
            (run["soft_bodies/s/position"][..., 2] @ run["soft_bodies/s/mass"][0]).min() * G, -1
        )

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

    def test_a_jelly_that_is_squashed_on_a_can_does_not_fold_through_itself(self):
        can = {"shape": {"type": "cylinder", "radius": 0.05, "length": 0.1}, "mass": 0.02}
        can |= {
            "position": [0.038, 0.043, 0.25],
            "euler": [2.108, 2.65, 2.74],
            "velocity": [0.25, 0, -2.7],
        }
        jelly = {
            "shape": box(0.12, 0.1, 0.06),
            "resolution": 0.04,
            "material": {"young": 1e4, "poisson": 0.48},
        }
        jelly |= {
            "position": [-0.034, 0.01, 0.6],
            "euler": [1.41, 1.532, 3.983],
            "velocity": [0, 0, -3.2],
        }
        run = self.run_scene(steps=20, bodies={**GROUND, "can": can}, soft_bodies={"s": jelly})
        self.assertEqual(sum(count_crossings(run, ["soft_bodies/s"], k) for k in range(21)), 0)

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

    def test_a_stiffness_that_explicit_substeps_cannot_follow_gets_a_warning_with_the_remedy(self):
        steel = beam(2, method="explicit", material={"young": 2e11})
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
