"""The default fluid against closed forms and published experiments, at default settings."""

import numpy as np
from deformable_runs import NO_GRAVITY, DeformableTest, ball, box, centre, momentum, tank
from recordings import GROUND, G, datasets_of, of_body, rotated
from test_particles import FRONT_TIMES, FRONTS, HEIGHT_TIMES, HEIGHTS, block


def mesh_cup(radius, height, sides=24):
    """A surface with no thickness, standing on its origin."""
    angles = np.arange(sides) * 2 * np.pi / sides
    rings = [[radius * np.cos(a), radius * np.sin(a), z] for z in (0, height) for a in angles]
    triangles = []
    for i in range(sides):
        j = (i + 1) % sides
        triangles += [[i, j, sides + j], [i, sides + j, sides + i], [2 * sides, j, i]]
    return {"type": "mesh", "vertices": rings + [[0, 0, 0]], "triangles": triangles}


def box_cup(width, height, wall=0.003):
    """Five thin boxes, standing on its origin. The sizes are those inside."""
    middle, reach = wall + height / 2, (width + wall) / 2
    parts = [(box(width + 2 * wall, width + 2 * wall, wall), [0, 0, wall / 2])]
    for side in (-reach, reach):
        parts.append((box(wall, width + 2 * wall, height), [side, 0, middle]))
        parts.append((box(width, wall, height), [0, side, middle]))
    return {"type": "compound", "parts": [{"shape": s, "position": p} for s, p in parts]}


def solid(shape, density, position, **more):
    return {"shape": shape, "material": {"density": density}, "position": position, **more}


def speeds(run, name="p"):
    """The root mean square in each frame."""
    return np.sqrt((run[f"particles/{name}/velocity"] ** 2).sum(2).mean(1))


def period_of(times, values):
    """The mean time between upward crossings of the mean."""
    values = values - values.mean()
    at = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    return np.diff(times[at] - values[at] * np.diff(times)[at] / np.diff(values)[at]).mean()


class AtRest(DeformableTest):
    def test_case_19_a_column_keeps_its_level_and_loads_its_tank(self):
        run = self.run_scene(
            duration=0.5,
            solver={"sleep": False},
            bodies=tank(0, 0.2, 0.2),
            particles={"p": block([0.2, 0.2, 0.5], 0.02)},
        )
        self.assert_close(2 * centre(run, "particles/p")[-1, 2], 0.5, 0.001)
        loads = np.linalg.norm(run["bodies/deformable_force"][-1], axis=1)
        self.assert_close(loads[0], 196.2, 0.005)
        for load in loads[1:]:
            self.assert_close(load, 245.25, 0.005)
        depths = 0.5 - run["particles/p/position"][-1, :, 2]
        np.testing.assert_allclose(run["particles/p/pressure"][-1], 1000 * G * depths, atol=10)

    def test_water_dropped_between_walls_off_the_grid_finds_its_level_and_sleeps(self):
        water = {**block([0.2, 0.16, 0.2], 0.02), "position": [0.1, 0, 0.113]}
        run = self.run_scene(
            duration=16,
            record={"every": 60},
            bodies=tank(-0.007, 0.212, 0.17),
            particles={"p": water},
        )
        self.assert_close(2 * centre(run, "particles/p")[-1, 2], 0.0064 / (0.219 * 0.17), 0.01)
        self.assert_close(-of_body(run, "deformable_force", "floor")[-1, 2], 6.4 * G, 0.02)
        self.assertEqual(speeds(run)[-1], 0)

    def test_sleeping_water_wakes_when_gravity_turns_or_a_body_falls_in(self):
        turn = {"events": {"turn": {"type": "set", "time": 0.8, "gravity": [2, 0, -G]}}}
        stone = {"stone": solid(ball(0.03), 2000, [0.1, 0, 0.13 + G * 0.8**2 / 2])}
        for bodies, more in [({}, turn), (stone, {})]:
            run = self.run_scene(
                duration=1,
                bodies={**tank(0, 0.2, 0.12), **bodies},
                particles={"p": block([0.2, 0.12, 0.1], 0.02)},
                **more,
            )
            self.assertEqual(speeds(run)[33:45].max(), 0)
            self.assertGreater(speeds(run)[50:].max(), 0.05)

    def test_a_wall_with_no_thickness_keeps_two_levels_apart(self):
        corners = [[0.171, -1, -1], [0.171, 1, -1], [0.171, 1, 1], [0.171, -1, 1]]
        sheet = {"type": "mesh", "vertices": corners, "triangles": [[0, 1, 2], [0, 2, 3]]}
        run = self.run_scene(
            duration=2,
            bodies={**tank(0, 0.35, 0.08), "dam": {"type": "static", "shape": sheet}},
            particles={
                "p": block([0.16, 0.08, 0.24], 0.02),
                "q": {**block([0.16, 0.08, 0.12], 0.02), "position": [0.27, 0, 0.06]},
            },
        )
        self.assertLess(run["particles/p/position"][..., 0].max(), 0.171)
        self.assertGreater(run["particles/q/position"][..., 0].min(), 0.171)
        high, low = 0.24 * 0.16 / 0.171, 0.12 * 0.16 / 0.179
        thrust = of_body(run, "deformable_force", "dam")[30:, 0].mean()
        self.assert_close(thrust, 1000 * G * 0.08 * (high**2 - low**2) / 2, 0.05)


class Flows(DeformableTest):
    def test_case_20_a_dam_break_follows_martin_and_moyce(self):
        width = 0.05715
        for across in [8, 16, 32]:
            spacing = width / across
            water = block([width, 4 * spacing, 2 * width], spacing)
            run = self.run_scene(
                dt=0.005, duration=0.185, bodies=tank(0, 1, 4 * spacing), particles={"p": water}
            )
            place, time = run["particles/p/position"], run["frames/time"]
            front = (np.quantile(place[..., 0], 0.995, axis=1) + spacing / 2) / width
            fronts = np.interp(FRONT_TIMES, time * np.sqrt(2 * G / width), front)
            top = np.where(place[..., 0] < width / 4, place[..., 2], 0).max(1) + spacing / 2
            heights = np.interp(HEIGHT_TIMES, time * np.sqrt(G / width), top / (2 * width))
            errors = fronts / FRONTS - 1, heights / HEIGHTS - 1
            print(across, "across:", *(f"{e.min():+.1%} to {e.max():+.1%}" for e in errors))
            self.assertLess(max(abs(e).max() for e in errors), 0.15)

    def test_a_slosh_has_the_period_of_linear_theory_and_lasts(self):
        run = self.run_scene(
            duration=3.6,
            gravity=[1, 0, -G],
            events={"release": {"type": "set", "time": 0.4, "gravity": [0, 0, -G]}},
            bodies=tank(0, 0.5, 0.3),
            particles={"p": block([0.5, 0.3, 0.25], 0.025)},
        )
        shift = centre(run, "particles/p")[30:, 0] - 0.25
        period = 2 * np.pi / np.sqrt(G * 2 * np.pi * np.tanh(np.pi / 2))
        self.assert_close(period_of(run["frames/time"][30:], shift), period, 0.03)
        self.assert_close(shift[100:150].std() / shift[50:100].std(), 1, 0.1)

    def test_a_thin_cup_spills_nothing_while_it_is_carried(self):
        path = [(0, [0, 0, 0]), (0.3, [0, 0, 0]), (0.8, [0.15, 0, 0.1]), (1.3, [0.15, 0.15, 0])]
        keyframes = [{"time": time, "position": place} for time, place in path]
        cup = {"type": "kinematic", "shape": mesh_cup(0.04, 0.2), "keyframes": keyframes}
        water = {"type": "cylinder", "radius": 0.04, "length": 0.064}
        run = self.run_scene(
            duration=2.5,
            bodies={"cup": cup},
            particles={"p": {"shape": water, "position": [0, 0, 0.032], "spacing": 0.008}},
        )
        inside = run["particles/p/position"] - of_body(run, "position", "cup")[:, None]
        inside = inside[:, run["particles/p/alive"][0] > 0]
        self.assertLess(np.hypot(inside[..., 0], inside[..., 1]).max(), 0.04)
        self.assertGreater(inside[..., 2].min(), 0)
        level = inside.shape[1] * 0.008**3 / (12 * 0.04**2 * np.sin(np.pi / 12))
        self.assert_close(2 * inside[-15:, :, 2].mean(), level, 0.05)

    def test_the_lighter_of_two_phases_of_two_spacings_ends_on_top(self):
        oil = block([0.2, 0.06, 0.1], 0.01, material={"density": 600})
        water = {**block([0.2, 0.06, 0.1], 0.02), "position": [0.1, 0, 0.15]}
        run = self.run_scene(
            duration=5,
            gravity=[0.3, 0, -G],
            bodies=tank(0, 0.2, 0.06),
            particles={"o": oil, "w": water},
        )
        self.assert_close(centre(run, "particles/o")[-30:, 2].mean(), 0.15, 0.05)
        self.assert_close(centre(run, "particles/w")[-30:, 2].mean(), 0.05, 0.15)

    def test_honey_between_two_walls_runs_at_poiseuilles_speed(self):
        """Its mean speed is g w^2 / 12 nu. Five cells across add 8% to that."""
        walls = tank(0, 0.06, 0.3)
        honey = block([0.06, 0.16, 0.2], 0.006, viscosity=50)
        run = self.run_scene(
            duration=0.1,
            bodies={name: walls[name] for name in ("back", "front")},
            particles={"p": honey},
        )
        middle = (abs(run["particles/p/position"][0, :, 1:] - [0, 0.1]) < 0.03).all(1)
        speed = -run["particles/p/velocity"][-1, middle, 2].mean()
        self.assert_close(speed, G * 0.06**2 / (12 * 0.05), 0.15)

    def test_a_belt_drags_syrup_up_to_its_own_speed(self):
        floor = {**GROUND["ground"], "surface_velocity": [0.1, 0, 0]}
        syrup = block([0.1, 0.1, 0.04], 0.01, viscosity=10)
        run = self.run_scene(
            duration=0.4, gravity=[0, 0, -0.5], bodies={"belt": floor}, particles={"p": syrup}
        )
        self.assert_close(run["particles/p/velocity"][-1, :, 0].mean(), 0.1, 0.02)

    def test_damping_sets_the_rate_at_which_a_drift_decays(self):
        blob = block([0.1] * 3, 0.02, damping=3, velocity=[1, 0, 0])
        run = self.run_scene(duration=0.5, gravity=NO_GRAVITY, particles={"p": blob})
        self.assert_close(speeds(run)[-1], np.exp(-1.5), 0.001)

    def test_a_drop_has_laplaces_pressure_and_rayleighs_period(self):
        """Its radius is only three cells, which slows it."""
        drop = {"shape": box(0.012, 0.012, 0.008), "spacing": 0.001, "surface_tension": 0.072}
        run = self.run_scene(dt=0.005, duration=0.6, gravity=NO_GRAVITY, particles={"p": drop})
        radius = np.cbrt(0.012 * 0.012 * 0.008 * 3 / (4 * np.pi))
        self.assert_close(run["particles/p/pressure"][60:].mean(), 2 * 0.072 / radius, 0.1)
        period = period_of(run["frames/time"], run["particles/p/position"][..., 2].std(1))
        self.assert_close(period, 2 * np.pi * np.sqrt(1000 * radius**3 / (8 * 0.072)), 0.25)

    def test_surface_tension_sets_the_depth_of_a_puddle(self):
        """On a floor that it does not wet, it is twice the capillary length."""
        for size in [[0.032, 0.004, 0.008], [0.064, 0.004, 0.004]]:
            drop = block(size, 0.001, surface_tension=0.072, damping=10)
            run = self.run_scene(duration=0.5, bodies=tank(-1, 1, 0.004), particles={"p": drop})
            end = run["particles/p/position"][-1]
            middle = abs(end[:, 0] - end[:, 0].mean()) < 0.01
            self.assert_close(2 * end[middle, 2].mean(), 2 * np.sqrt(0.072 / 9810), 0.1)

    def test_a_column_hangs_from_a_lid_only_if_its_cohesion_bears_its_weight(self):
        """That is 981 Pa at the lid."""
        for cohesion, fall in [(1100, 0), (0, 0.2 * G)]:
            run = self.run_scene(
                duration=0.2,
                gravity=[0, 0, G],
                bodies=tank(0, 0.08, 0.08),
                particles={"p": block([0.08, 0.08, 0.1], 0.01, cohesion=cohesion)},
            )
            self.assertAlmostEqual(run["particles/p/velocity"][-1, :, 2].mean(), fall, delta=0.1)

    def test_an_emitter_fills_a_tank_at_its_rate(self):
        emitter = {"radius": 0.025, "speed": 1, "start": 0.1, "duration": 0.6}
        tap = {"emitter": emitter, "position": [0.06, 0, 0.2], "euler": ["180 deg", 0, 0]}
        run = self.run_scene(
            duration=2.5, bodies=tank(0, 0.12, 0.12), particles={"p": {**tap, "spacing": 0.01}}
        )
        alive = run["particles/p/alive"].mean(1)
        np.testing.assert_allclose(alive[[5, 24, 43]], [0, 0.5, 1], atol=0.02)
        level = run["particles/p/mass"].sum() / 1000 / 0.12**2
        self.assert_close(2 * centre(run, "particles/p")[-20:, 2].mean(), level, 0.03)


class Bodies(DeformableTest):
    def run_tank(self, duration, bodies, **more):
        """The water is 0.32 m wide and 0.24 m deep."""
        return self.run_scene(
            duration=duration,
            bodies={**tank(0, 0.32, 0.32), **bodies},
            particles={"p": block([0.32, 0.32, 0.24], 0.02)},
            **more,
        )

    def test_a_ball_starts_to_rise_or_sink_with_its_added_mass(self):
        """a = g (water - ball) / (ball + share x water), and in open water the share is a half.

        A ball that is only five spacings wide takes the water of a half cell around it along.
        """
        for density in [20, 500, 980, 1020, 3000]:
            run = self.run_tank(1 / 60, {"b": solid(ball(0.05), density, [0.153, 0.007, 0.11])})
            acceleration = of_body(run, "velocity", "b")[-1, 2] * 60
            share = (G * (1000 - density) / acceleration - density) / 1000
            print(f"density {density}: added mass {share:.2f}")
            self.assertTrue(0.5 < share < 1.05, share)

    def test_a_light_box_leaves_the_floor_and_floats_at_its_draught(self):
        for density in [50, 500]:
            run = self.run_tank(4, {"b": solid(box(0.12, 0.12, 0.06), density, [0.16, 0, 0.03])})
            draught = 0.06 * density / 1000
            volume = run["particles/p/mass"].sum() / 1000 + 0.12**2 * draught
            bottom = of_body(run, "position", "b")[-90:, 2].mean() - 0.03
            print(f"draught {volume / 0.32**2 - bottom:.4f} m against {draught:.4f}")
            self.assertAlmostEqual(volume / 0.32**2 - bottom, draught, delta=0.003)

    def test_a_heavy_box_on_the_floor_has_its_buoyancy_and_sleeps_with_the_water(self):
        run = self.run_tank(1.5, {"b": solid(box(0.12, 0.12, 0.06), 1100, [0.16, 0, 0.03])})
        self.assert_close(of_body(run, "deformable_force", "b")[-1, 2], 0.864 * G, 0.01)
        self.assertLess(abs(of_body(run, "position", "b")[:, 2] - 0.03).max(), 1e-4)
        self.assertEqual(speeds(run)[-1], 0)

    def test_a_rope_holds_a_balloon_down_with_its_buoyancy(self):
        rope = {"type": "distance", "bodies": ["world", "b"], "max": 0.115}
        rope |= {"anchor": [0.11, 0, 0], "second_anchor": [0.16, 0, 0.1]}
        run = self.run_tank(1.5, {"b": solid(ball(0.05), 5, [0.16, 0, 0.1])}, joints={"rope": rope})
        lift = 995 * G * 4 / 3 * np.pi * 0.05**3
        self.assert_close(-run["joints/force"][-30:, 0, 2].mean(), lift, 0.02)

    def test_a_light_link_of_a_robot_is_held_under_by_its_drive(self):
        """The spring gives way by the buoyancy less the weight, over its stiffness."""
        urdf = """<robot name="r"><link name="base"/><link name="float">
          <inertial><mass value="0.05"/><inertia ixx="1e-4" iyy="1e-4" izz="1e-4"
            ixy="0" ixz="0" iyz="0"/></inertial>
          <collision><geometry><box size="0.1 0.1 0.06"/></geometry></collision></link>
          <joint name="lift" type="prismatic"><parent link="base"/><child link="float"/>
            <axis xyz="0 0 1"/><limit lower="-1" upper="1" effort="100" velocity="10"/></joint>
          </robot>"""
        robot = {"urdf": str(self.write("r.urdf", urdf)), "fixed": True, "position": [0.16, 0, 0.1]}
        robot["joints"] = {"lift": {"drive": {"stiffness": 200, "damping": 10}}}
        run = self.run_tank(1.5, {}, robots={"r": robot})
        rise = of_body(run, "position", "r/float")[-20:, 2].mean() - 0.1
        self.assert_close(rise, 0.55 * G / 200, 0.02)

    def test_a_car_in_a_ford_has_the_buoyancy_of_its_chassis(self):
        wheels = {
            f"w{x}{y}": {"position": [x - 1, 1.6 * y - 0.8, -0.3]} for x in (0, 2) for y in (0, 1)
        }
        car = {"shape": box(4, 1.6, 0.5), "mass": 2400, "position": [0, 0, 0.55]}
        run = self.run_scene(
            duration=2,
            bodies={**tank(-3, 3, 3.2), "car": car},
            vehicles={"car": {"wheel": {"radius": 0.35, "travel": 0.3}, "wheels": wheels}},
            particles={"p": {**block([6, 3.2, 0.4], 0.1), "position": [0, 0, 0.2]}},
        )
        bottom = of_body(run, "position", "car")[-60:, 2].mean() - 0.25
        level = (run["particles/p/mass"].sum() / 1000 - 6.4 * bottom) / (19.2 - 6.4)
        lift = of_body(run, "deformable_force", "car")[-60:, 2].mean()
        self.assert_close(lift, 1000 * G * 6.4 * (level - bottom), 0.1)

    def test_a_stone_smaller_than_a_particle_sinks_at_its_terminal_speed(self):
        run = self.run_tank(0.3, {"b": solid(ball(0.003), 2600, [0.15, 0, 0.22])})
        terminal = np.sqrt(8 * 0.003 * 1.6 * G / (3 * 0.47))
        self.assert_close(-of_body(run, "velocity", "b")[-1, 2], terminal, 0.05)

    def test_a_boat_with_thin_walls_floats_on_the_air_that_it_holds(self):
        boat = {"shape": box_cup(0.14, 0.08), "mass": 0.6, "position": [0.16, 0, 0.24]}
        run = self.run_tank(4, {"b": boat})
        place, turn = of_body(run, "position", "b"), of_body(run, "orientation", "b")
        self.assert_close(0.24 + 6e-4 / 0.32**2 - place[-120:, 2].mean(), 6e-4 / 0.146**2, 0.1)
        inside = rotated(turn[-1] * [-1, -1, -1, 1], run["particles/p/position"][-1] - place[-1])
        self.assertFalse(((abs(inside[:, :2]) < 0.07).all(1) & (inside[:, 2] > 0)).any())

    def test_a_cup_of_10_grams_passes_the_weight_of_its_water_to_the_table(self):
        cup = {"shape": box_cup(0.1, 0.12), "mass": 0.01, "position": [0, 0, 0.03]}
        water = {**block([0.1, 0.1, 0.06], 0.01), "position": [0, 0, 0.063]}
        run = self.run_scene(duration=1, bodies={**GROUND, "cup": cup}, particles={"p": water})
        self.assert_close(-of_body(run, "deformable_force", "cup")[20:, 2].mean(), 0.6 * G, 0.01)
        self.assertLess(abs(of_body(run, "position", "cup")[10:]).max(), 0.001)
        self.assertGreater(run["particles/p/position"][..., 2].min(), 0.003)

    def test_a_light_cup_slides_with_the_friction_of_all_that_it_holds(self):
        rough = {"material": {"friction": 0.2}}
        run = self.run_scene(
            duration=1,
            gravity=[3, 0, -G],
            bodies={
                "ground": {**GROUND["ground"], **rough},
                "cup": {"shape": box_cup(0.1, 0.12), "mass": 0.02, **rough},
            },
            particles={"p": {**block([0.1, 0.1, 0.04], 0.01), "position": [0, 0, 0.023]}},
        )
        total = momentum(run, "cup") + momentum(run, "particles/p")
        self.assert_close(total[-1, 0] / 0.42, 3 - 0.2 * G, 0.1)

    def test_a_blob_and_the_plate_that_it_strikes_keep_their_momentum(self):
        plate = {"shape": box(0.02, 0.2, 0.2), "mass": 1, "position": [0.15, 0, 0.05]}
        run = self.run_scene(
            duration=0.3,
            gravity=NO_GRAVITY,
            bodies={"plate": plate},
            particles={"p": block([0.1] * 3, 0.01, velocity=[1, 0, 0])},
        )
        self.assertGreater(momentum(run, "plate")[-1, 0], 0.3)
        self.assert_close((momentum(run, "plate") + momentum(run, "particles/p"))[-1, 0], 1, 0.001)

    def test_a_thin_plate_of_metal_that_is_laid_on_the_surface_sinks(self):
        plate = solid(box(0.1, 0.1, 0.002), 2700, [0.1, 0, 0.085])
        run = self.run_scene(
            duration=1.5,
            bodies={**tank(0, 0.2, 0.2), "plate": plate},
            particles={"p": block([0.2, 0.2, 0.08], 0.01)},
        )
        self.assertLess(of_body(run, "position", "plate")[-1, 2], 0.025)

    def test_a_heap_of_light_boxes_floats_on_what_it_weighs(self):
        grid = {"count": [3, 3, 2], "step": [0.09, 0.09, 0.09]}
        boxes = solid(
            box(0.07, 0.07, 0.07), 400, [0.07, -0.09, 0.3], repeat=grid, euler=[0.1, 0.2, 0]
        )
        run = self.run_tank(2.5, {"b": boxes})
        lift = run["bodies/deformable_force"][-90:, 5:, 2].sum(1).mean()
        self.assert_close(lift, 18 * 400 * 0.07**3 * G, 0.05)

    def test_a_dam_breaks_only_if_it_is_too_weak_for_the_bending_at_its_foot(self):
        """That stress is density x g x depth^3 / thickness^2, here 0.25 MPa."""
        slab = {"shape": box(0.05, 0.3, 0.5), "fracture": {"chunks": 24}}
        foot = {"min": [-1, -1, -1], "max": [1, 1, 0.01]}
        for strength, breaks in [(1e6, False), (3e4, True)]:
            limits = {"compression": 1e7, "tension": strength, "shear": 1e6}
            material = {"density": 2400, "young": 1e10, "strength": limits}
            dam = {"asset": "slab", "material": material, "position": [0.345, 0, 0.25], "pin": foot}
            run = self.run_scene(
                duration=0.8,
                assets={"slab": slab},
                bodies={**tank(0, 2, 0.32), "dam": dam},
                particles={"p": block([0.32, 0.32, 0.4], 0.04)},
            )
            beyond = (run["particles/p/position"][-1, :, 0] > 0.37).mean()
            self.assertTrue(beyond > 0.2 if breaks else beyond == 0, beyond)

    def test_a_body_that_the_water_never_touches_keeps_its_bits(self):
        die = solid(box(0.05, 0.05, 0.05), 500, [0.22, 0, 0.2], euler=[0.3, 0.5, 0])
        dam = {"type": "static", "shape": box(0.02, 1, 0.3), "position": [0.13, 0, 0]}
        bodies = {**tank(0, 1, 0.12), "die": die, "dam": dam}
        dry = self.run_scene(duration=1, bodies=bodies)
        wet = self.run_scene(duration=1, bodies=bodies, particles={"p": block([0.12] * 3, 0.02)})
        np.testing.assert_array_equal(
            of_body(wet, "position", "die"), of_body(dry, "position", "die")
        )


class Runs(DeformableTest):
    def test_the_bits_depend_on_neither_threads_nor_envs_nor_checkpoints(self):
        """The water sleeps with its box, and then a jet of oil wakes it."""
        emitter = {"radius": 0.02, "speed": 1, "start": 0.7, "duration": 0.1}
        oil = {"emitter": emitter, "position": [0.1, 0, 0.3], "spacing": 0.02}
        scene = self.scene(
            duration=1.2,
            episodes=2,
            record={"checkpoint_every": 5},
            bodies={
                **tank(0, 0.32, 0.32),
                "b": solid(box(0.08, 0.08, 0.04), {"uniform": [1100, 1200]}, [0.12, 0, 0.02]),
            },
            particles={
                "p": block([0.32, 0.32, 0.2], 0.02),
                "oil": {**oil, "euler": ["180 deg", 0, 0], "viscosity": 1, "surface_tension": 0.03},
            },
            sinks={"drain": {"shape": ball(0.02), "position": [0.1, 0, 0.23]}},
        )
        self.report("simulate", scene, "-o", "a.h5", "--threads", 1, "--envs", 1)
        for options in [["--threads", 2, "--envs", 2], ["--backend", "check", "--threads", 1]]:
            self.report("replay", "a.h5", *options)
        for step in [30, 35, 55]:
            self.report("replay", "a.h5", "--episode", 1, "--from", step, "--threads", 2)

    def test_particles_make_room_for_what_they_would_start_in(self):
        rock = {"type": "static", "shape": box(0.1, 0.1, 0.1), "position": [0.05, 0.05, 0.05]}
        buried = {**block([0.04] * 3, 0.02), "position": [0.05, 0.05, 0.05]}
        particles = {"a": block([0.2, 0.2, 0.1], 0.02), "b": block([0.2] * 3, 0.02), "c": buried}
        run = self.run_scene(steps=0, bodies={"rock": rock}, particles=particles)
        self.assertEqual([run[f"particles/{name}/alive"].sum() for name in "abc"], [375, 500, 0])
        self.assertIn("every particle of 'c'", run["report"]["warnings"][0])

    def test_water_that_a_piston_crushes_makes_the_episode_invalid(self):
        piston = {"type": "kinematic", "shape": box(1, 1, 0.04), "position": [0, 0, 0.125]}
        scene = self.scene(
            duration=1,
            bodies={**tank(0, 0.1, 0.1), "piston": {**piston, "velocity": [0, 0, -0.1]}},
            particles={"p": block([0.1] * 3, 0.02)},
        )
        self.report("simulate", scene, "-o", "a.h5", "--max-invalid", 1)
        self.assertIn(
            "crushed in a closed space", datasets_of(self.folder / "a.h5")["episodes/reason"][0]
        )

    def test_bad_input_names_its_cause(self):
        water = block([1, 1, 1], 0.1)
        chain = {"a": {**water, "group": 1, "mask": 5}, "b": {**water, "group": 2, "mask": 6}}
        for particles, saying in [
            ({"a": water, "b": block([1, 1, 1], 0.25)}, "within a factor of 2"),
            ({**chain, "c": {**water, "group": 4}}, "both meet a third"),
        ]:
            with self.subTest(saying):
                scene = self.scene(steps=1, particles=particles)
                self.refused("simulate", scene, "-o", "a.h5", saying=saying)
