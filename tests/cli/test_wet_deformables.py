"""The default fluid with cloths, soft bodies and rods, at default settings."""

import numpy as np
from deformable_runs import DeformableTest, ball, box, centre, grid, tank
from recordings import GROUND, G, of_body
from test_water import speeds


def water(size, height, spacing=0.025):
    return {"p": {"shape": box(*size), "position": [0, 0, height], "spacing": spacing}}


def pool(width, depth):
    """The keys of a square tank of water that is centred on the origin."""
    return {
        "bodies": tank(-width / 2, width / 2, width),
        "particles": water([width, width, depth], depth / 2),
    }


def rim(side):
    return [i for i in range(side**2) if {i % side, i // side} & {0, side - 1}]


def enclosed_volume(run, group):
    corners = run[f"{group}/position"][:, run[f"{group}/triangles"].astype(int)]
    return np.linalg.det(corners).sum(1) / 6


def is_within(run, group):
    """For each particle at the end. A closed surface's solid angles sum to 4 pi within it."""
    surface = run.get(f"{group}/surface", run[f"{group}/position"])[-1]
    corners = surface[run[f"{group}/triangles"].astype(int)]
    rays = corners - run["particles/p/position"][-1, run["particles/p/alive"][-1] > 0, None, None]
    rays /= np.linalg.norm(rays, axis=3, keepdims=True)
    cosines = 1 + (rays * np.roll(rays, 1, axis=2)).sum((2, 3))
    return np.arctan2(np.linalg.det(rays), cosines).sum(1) > np.pi


class SoftBodies(DeformableTest):
    def test_a_block_as_dense_as_water_does_not_spin_up_under_it(self):
        block = {"shape": box(0.15, 0.15, 0.075), "resolution": 0.05, "position": [0, 0, 0.13]}
        block["material"] = {"young": 1e6, "density": 1000}
        run = self.run_scene(duration=2, soft_bodies={"b": block}, **pool(0.3, 0.3))
        self.assertLess(np.abs(run["soft_bodies/b/velocity"][30:]).max(), 0.15)

    def test_no_water_stays_in_a_jelly_that_dives(self):
        jelly = {"shape": ball(0.07), "resolution": 0.035, "position": [0, 0, 0.3]}
        jelly |= {"velocity": [0, 0, -6], "material": {"young": 3e4, "density": 800}}
        run = self.run_scene(duration=0.3, soft_bodies={"b": jelly}, **pool(0.3, 0.15))
        self.assertFalse(is_within(run, "soft_bodies/b").any())

    def test_a_light_block_lifts_off_the_floor_and_floats_at_its_draught_at_any_stiffness(self):
        for young in (1e5, 1e9):
            block = {"shape": box(0.15, 0.15, 0.075), "resolution": 0.05}
            block |= {"position": [0, 0, 0.0425], "material": {"young": young, "density": 500}}
            run = self.run_scene(duration=3, soft_bodies={"b": block}, **pool(0.35, 0.15))
            self.assertEqual(run["report"]["warnings"], [])
            liquid = run["particles/p/alive"][0].sum() * 0.025**3
            level = (liquid + 0.15**2 * 0.075 / 2) / 0.35**2
            # The last layer of water stays on its flat top, as cargo.
            middle = centre(run, "soft_bodies/b")[90:]
            apart = run["particles/p/position"][90:] - middle[:, None]
            on_top = (np.linalg.norm(apart[..., :2], axis=2) < 0.08) & (apart[..., 2] > 0.02)
            cargo = (on_top * run["particles/p/alive"][90:]).sum(1).mean() * 0.025**3
            self.assert_close(middle[:, 2].mean(), level - cargo / 0.15**2, 0.02)

    def test_a_dense_block_sinks_and_the_floor_bears_it_and_the_water(self):
        block = {"shape": box(0.1, 0.1, 0.1), "resolution": 0.05, "position": [0, 0, 0.12]}
        block["material"] = {"young": 1e6, "density": 1500}
        run = self.run_scene(duration=2, soft_bodies={"b": block}, **pool(0.3, 0.2))
        self.assertLess(centre(run, "soft_bodies/b")[-1, 2], 0.058)
        mass = run["particles/p/mass"].sum() + 1.5
        self.assert_close(
            -of_body(run, "deformable_force", "floor")[-30:, 2].mean(), mass * G, 0.03
        )


class Cloths(DeformableTest):
    def test_a_light_bag_of_water_falls_freely_and_keeps_its_water_and_its_volume(self):
        place = {"position": [0, 0, 0.4]}
        run = self.run_scene(
            duration=1.5,
            assets={"ball": {"shape": ball(0.12)}},
            bodies=GROUND,
            cloths={"bag": {"asset": "ball", "mass": 0.04, "material": {"young": 2e7}, **place}},
            particles={"p": {"shape": ball(0.112), "spacing": 0.02, **place}},
        )
        self.assert_close(0.4 - centre(run, "particles/p")[12, 2], G * 0.2**2 / 2, 0.02)
        mass = run["particles/p/mass"].sum()
        self.assert_close(enclosed_volume(run, "cloths/bag")[-1], mass / 1000, 0.03)
        self.assert_close(
            -run["bodies/deformable_force"][-15:, 0, 2].mean(), (mass + 0.04) * G, 0.03
        )
        self.assertTrue(is_within(run, "cloths/bag").all())

    def test_a_bag_that_a_guided_plate_falls_on_keeps_its_volume_and_bears_it(self):
        place = {"position": [0, 0, 0.11]}
        for mass in (10, 100):
            plate = {"shape": box(0.4, 0.4, 0.1), "mass": mass, "position": [0, 0, 0.27]}
            run = self.run_scene(
                duration=1.2,
                assets={"ball": {"shape": ball(0.1), "simplify": 200}},
                bodies={**tank(-0.205, 0.205, 0.41), "plate": plate},
                cloths={"bag": {"asset": "ball", **place}},
                particles={"p": {"shape": ball(0.088), "spacing": 0.02, **place}},
            )
            liquid = run["particles/p/mass"].sum() / 1000
            np.testing.assert_allclose(enclosed_volume(run, "cloths/bag")[30:], liquid, 0.04)
            self.assertTrue(is_within(run, "cloths/bag").all())
            self.assertLess(of_body(run, "position", "plate")[30:, 2].max(), 0.21)

    def test_no_slug_of_water_passes_through_a_sheet(self):
        sheet = {"grid": grid(0.4, 11), "pin": rim(11)}
        for speed in (4, 6, 20):
            slug = water([0.08, 0.08, 0.16], 0.2, 0.02)
            slug["p"]["velocity"] = [0, 0, -speed]
            run = self.run_scene(steps=9, gravity=[0, 0, 0], cloths={"c": sheet}, particles=slug)
            places = run["particles/p/position"][-1]
            self.assertFalse(((places[:, 2] < -0.1) & (np.abs(places[:, :2]).max(1) < 0.2)).any())

    def test_the_first_particles_of_a_jet_meet_a_sheet(self):
        jet = {"emitter": {"radius": 0.04, "speed": 20, "duration": 0.02}, "spacing": 0.02}
        jet["position"] = [0, 0, -0.15]
        sheet = {"grid": grid(0.8, 3), "pin": list(range(9))}
        run = self.run_scene(steps=1, cloths={"c": sheet}, particles={"p": jet})
        heights = run["particles/p/position"][-1, run["particles/p/alive"][-1] > 0, 2]
        self.assertTrue(-0.03 < heights.max() < 0)

    def test_a_sheet_holds_water_within_its_strain_limit_and_passes_on_its_weight(self):
        sheet = {"grid": grid(0.6, 13), "position": [0, 0, 0.5], "mass": 0.1}
        run = self.run_scene(
            duration=3,
            bodies={"frame": {"type": "static", "shape": ball(0.01), "position": [1, 0, 0]}},
            cloths={"c": {**sheet, "prestretch": [0.8, 0.8, 1]}},
            attachments={"hem": {"deformable": "c", "vertices": rim(13), "to": "frame"}},
            particles=water([0.2, 0.2, 0.1], 0.57),
        )
        # A few drops splash over the rim.
        held = run["particles/p/mass"][0, run["particles/p/position"][-1, :, 2] > 0.3].sum()
        self.assertGreater(held, 0.95 * 4)
        load = -run["bodies/deformable_force"][-60:, 0, 2].mean()
        self.assert_close(load, (held + 0.1) * G, 0.03)
        nodes = run["cloths/c/position"][-1].reshape(13, 13, 3)
        self.assertLess(np.linalg.norm(np.diff(nodes, axis=0), axis=2).max(), 0.05 * 1.012)

    def test_water_passes_through_a_cloth_that_its_mask_leaves_out(self):
        sheet = {"grid": grid(0.6, 5), "position": [0, 0, 0.5], "pin": rim(5), "group": 2}
        particles = water([0.1, 0.1, 0.1], 0.6)
        particles["p"]["mask"] = 1
        run = self.run_scene(duration=0.4, cloths={"c": sheet}, particles=particles)
        self.assertLess(run["particles/p/position"][-1, :, 2].max(), 0)

    def test_a_distant_cloth_and_the_water_change_no_bit_of_each_other(self):
        flag = {"c": {"grid": grid(0.1, 5), "position": [0, 0, 2], "pin": [0]}}
        fluid = {**pool(0.2, 0.1), "particles": water([0.1, 0.2, 0.1], 0.05)}
        both = self.run_scene(steps=10, cloths=flag, **fluid)
        for path, scene in [
            ("particles/p/position", fluid),
            ("cloths/c/position", {"cloths": flag, "bodies": fluid["bodies"]}),
        ]:
            np.testing.assert_array_equal(both[path], self.run_scene(steps=10, **scene)[path])


class Replays(DeformableTest):
    def test_every_kind_goes_on_from_a_checkpoint_though_the_stored_scene_spells_out_defaults(self):
        self.run_scene(
            steps=12,
            record={"checkpoint_every": 6},
            soft_bodies={"b": {"shape": box(0.05, 0.05, 0.05), "position": [0.06, 0, 0.13]}},
            cloths={
                "plain": {"grid": grid(0.1, 4), "position": [-0.06, 0, 0.12]},
                "film": {"grid": grid(0.1, 4), "pin": [0], "position": [0, 0, 1]}
                | {"material": {"young": 1e6}},
            },
            rods={"r": {"points": [[-0.1, 0.08, 0.12], [0.1, 0.08, 0.12]], "radius": 0.002}},
            **pool(0.25, 0.1),
        )
        self.kiln("replay", "run.h5")
        self.kiln("replay", "run.h5", "--from", 6)


class Rods(DeformableTest):
    def test_a_rope_sinks_or_rises_at_the_speed_where_drag_meets_its_net_weight(self):
        for density, height in [(1500, 0.25), (500, 0.05)]:
            rope = {"points": [[-0.08, 0, height], [0.08, 0, height]], "radius": 0.002}
            rope["material"] = {"density": density}
            run = self.run_scene(duration=0.8, rods={"r": rope}, **pool(0.3, 0.3))
            speed = np.sqrt(0.5 * G * np.pi * 0.002) * np.sign(1000 - density)
            self.assert_close(run["rods/r/velocity"][-1, :, 2].mean(), speed, 0.05)

    def test_a_moored_buoy_stays_still_and_pulls_with_its_buoyancy_and_all_of_it_sleeps(self):
        scene = pool(0.3, 0.3)
        scene["bodies"]["buoy"] = {"shape": ball(0.06), "mass": 0.1, "position": [0, 0, 0.18]}
        run = self.run_scene(
            duration=2,
            rods={"line": {"points": [[0, 0, 0.01], [0, 0, 0.12]], "radius": 0.001}},
            attachments={
                "eye": {"deformable": "line", "vertices": [20], "to": "buoy"},
                "anchor": {"deformable": "line", "vertices": [0], "to": "floor"},
            },
            **scene,
        )
        self.assertLess(np.abs(of_body(run, "position", "buoy") - [0, 0, 0.18]).max(), 0.002)
        weight = (run["particles/p/mass"].sum() + 0.1) * G
        self.assert_close(-of_body(run, "deformable_force", "floor")[-1, 2], weight, 0.02)
        self.assertEqual(speeds(run)[-1], 0)
