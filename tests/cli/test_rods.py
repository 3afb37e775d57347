"""Rods against the closed forms of beams, chains and buckling, at the default settings."""

import numpy as np
from deformable_runs import ENDS_ONLY, NO_GRAVITY, DeformableTest, ball, box, grid
from recordings import GROUND, G, of_body

LINE = [[0, 0, 0], [1, 0, 0]]


def wire(young, radius=0.01, **more):
    material = {"young": young, "poisson": 0.3}
    return {"points": LINE, "segments": 40, "radius": radius, "material": material, **more}


def least_distance(line, apart):
    """Between segments that are at least `apart` numbers from each other, at 21 points each."""
    shares = np.linspace(0, 1, 21)[:, None, None]
    points = (line[:-1] * (1 - shares) + line[1:] * shares).swapaxes(0, 1)
    return min(
        np.linalg.norm(points[i][:, None] - points[i + apart :].reshape(-1, 3), axis=2).min()
        for i in range(len(points) - apart)
    )


def writhe(line):
    """The mean sum of the signs of the crossings in its shadows, by Gauss's integral."""
    middles, sides = (line[1:] + line[:-1]) / 2, np.diff(line, axis=0)
    apart = middles[:, None] - middles
    cubes = np.linalg.norm(apart, axis=2) ** 3 + np.eye(len(sides))
    return (np.einsum("ijk,ijk->ij", np.cross(sides[:, None], sides), apart) / cubes).sum() / (
        4 * np.pi
    )


class Statics(DeformableTest):
    def test_a_cantilever_sags_as_a_beam_whatever_its_stiffness(self):
        for young in [1e10, 2e11]:
            rod = wire(young, clamp=[0], damping=2 * 3.516 * np.sqrt(young * 0.01**2 / 4000))
            run = self.run_scene(duration=1, record=ENDS_ONLY, rods={"r": rod})
            self.assert_close(
                -run["rods/r/position"][-1, -1, 2], 1000 * G / (2 * young * 0.01**2), 0.01
            )

    def test_two_pins_clamp_it_at_the_second(self):
        run = self.run_scene(
            duration=1, record=ENDS_ONLY, rods={"r": wire(1e10, pin=[0, 1], damping=110)}
        )
        self.assert_close(-run["rods/r/position"][-1, -1, 2], 1000 * G * 0.975**4 / 2e6, 0.01)

    def test_case_13_a_rope_hangs_as_a_catenary(self):
        rope = {"points": [[-1, 0, 0], [0, 0, -0.75], [1, 0, 0]], "segments": 50, "radius": 0.002}
        rope |= {"straight": True, "pin": [0, 50], "damping": 8}
        run = self.run_scene(duration=3, record=ENDS_ONLY, rods={"r": rope})
        self.assert_close(-run["rods/r/position"][-1, 25, 2], 0.663594, 0.005)

    def test_a_weight_stretches_a_wire_by_hookes_law(self):
        run = self.run_scene(
            duration=1,
            gravity=[G, 0, 0],
            rods={"r": wire(2e11, 0.0005, pin=[0])},
            bodies={
                "w": {"shape": ball(0.02), "mass": 10, "position": [1, 0, 0], "linear_damping": 30}
            },
            attachments={"a": {"deformable": "r", "vertices": [40], "to": "w"}},
        )
        self.assert_close(
            of_body(run, "position", "w")[-1, 0] - 1, 10 * G / (2e11 * np.pi * 0.0005**2), 0.01
        )
        self.assert_close(-of_body(run, "deformable_force", "w")[-1, 0], 10 * G, 0.01)

    def test_a_clamped_rod_buckles_at_greenhills_torque(self):
        # The torque is 2.861 pi E I / L, with ends that do not turn and no axial force.
        critical = 2.861 * np.pi * (1 + 0.3)
        slide = {
            "shape": ball(0.005),
            "mass": 0.001,
            "position": [1, 0, 0],
            "lock": ["y", "z", "rx", "ry", "rz"],
        }
        for share, buckles in [(0.97, False), (1.03, True)]:
            run = self.run_scene(
                duration=2,
                gravity=[0, 0, -1e-3],
                record=ENDS_ONLY,
                rods={"r": wire(1e9, clamp=[0], twist=share * critical, damping=20)},
                bodies={"end": slide},
                attachments={
                    "a": {"deformable": "r", "vertices": [40], "to": "end", "clamp": True}
                },
            )
            bow = np.linalg.norm(run["rods/r/position"][-1, :, 1:], axis=1).max()
            print(f"{share} of the critical twist: {bow:.2g} m")
            self.assertEqual(bow > 1e-3, buckles)


class Motion(DeformableTest):
    def test_a_disc_on_a_wire_swings_as_a_torsion_pendulum(self):
        disc = {
            "shape": box(0.02, 0.1, 0.1),
            "mass": 1,
            "position": [1, 0, 0],
            "angular_velocity": [1, 0, 0],
        }
        run = self.run_scene(
            duration=2,
            gravity=NO_GRAVITY,
            rods={"r": wire(2e11, 0.001, clamp=[0])},
            bodies={"disc": disc},
            attachments={"a": {"deformable": "r", "vertices": [40], "to": "disc", "clamp": True}},
        )
        rate = np.sqrt(2e11 / 2.6 * np.pi * 0.001**4 / 2 / (0.02 / 12))
        spin = of_body(run, "angular_velocity", "disc")[:, 0]
        self.assertLess(abs(spin - np.cos(rate * run["frames/time"])).max(), 0.05)

    def test_a_heavy_weight_swings_on_a_light_rope_and_keeps_its_energy(self):
        run = self.run_scene(
            duration=2.5,
            rods={"r": {"points": LINE, "segments": 40, "radius": 0.003, "pin": [0]}},
            bodies={"w": {"shape": ball(0.02), "mass": 5, "position": [1, 0, 0]}},
            attachments={"a": {"deformable": "r", "vertices": [40], "to": "w"}},
        )
        position = of_body(run, "position", "w")
        highest = 100 + position[100:, 2].argmax()
        self.assertLess(np.linalg.norm(position, axis=1).max(), 1.01)
        self.assertAlmostEqual(position[highest, 2], 0, delta=0.01)
        self.assert_close(run["frames/time"][highest], 2.368, 0.01)

    def test_internal_damping_spares_a_spin(self):
        spinning = wire(1e9, angular_velocity=[0, 0, 5], internal_damping=1000)
        run = self.run_scene(duration=1, gravity=NO_GRAVITY, record=ENDS_ONLY, rods={"r": spinning})
        moments = (
            np.cross(run["rods/r/position"], run["rods/r/velocity"])[..., 2] @ run["rods/r/mass"][0]
        )
        self.assert_close(moments[-1], moments[0], 0.01)

    def test_a_rope_that_is_dropped_on_its_end_falls_over(self):
        rope = {"points": [[0, 0, 0.1], [0, 0, 2.1]], "radius": 0.005}
        run = self.run_scene(duration=2.5, record=ENDS_ONLY, bodies=GROUND, rods={"r": rope})
        self.assertLess(run["rods/r/position"][-1, :, 2].max(), 0.2)


class Contacts(DeformableTest):
    def test_a_knot_under_load_holds_and_never_crosses(self):
        t = np.linspace(2.3, -2.3, 200)
        points = 0.012 * np.stack([t**3 - 3 * t, t**4 - 4 * t**2, (t**5 - 10 * t) / 2], 1)
        rope = {
            "points": points.tolist(),
            "segments": 100,
            "radius": 0.004,
            "straight": True,
            "pin": [0],
        }
        run = self.run_scene(
            duration=2,
            record={"every": 6},
            rods={"r": rope},
            bodies={
                "w": {
                    "shape": ball(0.03),
                    "mass": 2,
                    "position": points[-1].tolist(),
                    "linear_damping": 8,
                }
            },
            attachments={"a": {"deformable": "r", "vertices": [100], "to": "w"}},
        )
        lines = run["rods/r/position"]
        self.assertGreater(min(least_distance(line, 4) for line in lines[1:]), 0.85 * 0.008)
        self.assertGreater(abs(writhe(lines[-1])), 2)
        # A tight overhand knot takes up about ten diameters of its rope.
        length = np.linalg.norm(np.diff(lines[0], axis=0), axis=1).sum()
        taken = (length - np.linalg.norm(lines[-1, -1] - lines[-1, 0])) / 0.008
        self.assertTrue(8 < taken < 14, taken)

    def test_a_rope_over_a_post_slips_as_the_capstan_equation_says(self):
        turn = np.linspace(0, np.pi, 40)
        arc = np.stack([0.055 * np.cos(turn), 0 * turn, 0.055 * np.sin(turn)], 1).tolist()
        points = [[0.055, 0, -0.3], *arc, [-0.055, 0, -0.3]]
        post = {
            "type": "static",
            "shape": {"type": "cylinder", "radius": 0.05, "length": 0.3},
            "euler": ["90 deg", 0, 0],
        }
        for share, slips in [(0.9, False), (1.1, True)]:
            masses = [1, share * np.exp(0.3 * np.pi)]
            weights = {
                name: {"shape": ball(0.02), "mass": mass, "position": point}
                for name, mass, point in zip("ab", masses, [points[0], points[-1]])
            }
            run = self.run_scene(
                duration=1,
                materials={"m": {"friction": 0.3}},
                rods={
                    "r": {
                        "points": points,
                        "segments": 60,
                        "radius": 0.005,
                        "straight": True,
                        "material": "m",
                    }
                },
                bodies={"post": {**post, "material": "m"}, **weights},
                attachments={
                    n: {"deformable": "r", "vertices": [v], "to": n}
                    for n, v in [("a", 0), ("b", 60)]
                },
            )
            height = of_body(run, "position", "b")[:, 2]
            print(f"{share}: {1000 * (height[30] - height[-1]):.3f} mm in the last half second")
            self.assertEqual(height[30] - height[-1] > 0.001, slips)

    def test_it_lies_on_a_cloth_that_lies_on_the_ground(self):
        run = self.run_scene(
            duration=1,
            bodies=GROUND,
            cloths={"c": {"grid": grid(1.2, 7), "rest_offset": 0.002, "position": [0.5, 0, 0.002]}},
            rods={"r": {"points": LINE, "radius": 0.005, "position": [0, 0.03, 0.3]}},
        )
        np.testing.assert_allclose(run["rods/r/position"][-1, :, 2], 0.009, atol=7e-4)


class Input(DeformableTest):
    def test_each_segments_frame_points_along_it(self):
        run = self.run_scene(duration=0.3, rods={"r": wire(1e7, pin=[0])})
        x, y, z, w = np.moveaxis(run["rods/r/orientation"][-1], 1, 0)
        axes = np.stack([2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)], 1)
        np.testing.assert_allclose(
            axes / 40, np.diff(run["rods/r/position"][-1], axis=0), atol=1e-4
        )

    def test_bad_input_names_its_cause(self):
        for rod, saying in [
            ({"points": [[0, 0, 0]]}, "two points or more"),
            ({"points": [[0, 0, 0], [0, 0, 0]]}, "coincide"),
            ({"points": [*LINE, LINE[0]]}, "turns straight back at its vertex 1"),
            ({"pin": [21]}, "count from 0 to 20"),
            ({"segments": 10000}, "give it fewer segments"),
            ({"twist": 100}, "give it more segments"),
        ]:
            with self.subTest(saying):
                scene = self.scene(steps=1, rods={"r": {"points": LINE, "radius": 0.01, **rod}})
                done = self.refused("simulate", scene, "-o", "a.h5", saying=saying)
                self.assertIn("scene.yaml:1:", done.stderr)
