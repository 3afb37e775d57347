"""Sensors, and keyframed and random actions, against closed forms."""

import h5py
import numpy as np
from harness import ROOT, KilnTest
from numpy.testing import assert_allclose, assert_array_equal
from robot_runs import slider
from recordings import G
BALL = "shape: {type: sphere, radius: 0.1}"


class SceneTest(KilnTest):
    def run_scene(self, text, *more):
        """Returns every dataset of the recording, by path."""
        self.write("a.yaml", text)
        self.kiln("simulate", "a.yaml", "-o", "a.h5", *more)
        data = {}
        with h5py.File(self.folder / "a.h5") as file:
            paths = []
            file.visit(paths.append)
            for path in paths:
                if isinstance(file[path], h5py.Dataset) and not path.startswith("scene"):
                    data[path] = file[path][()]
        return data


class Sensors(SceneTest):
    def test_an_imu_at_rest_in_free_fall_and_on_a_turntable(self):
        run = self.run_scene(f"""
steps: 30
bodies:
  table: {{type: kinematic, {BALL}, angular_velocity: [0, 0, 3]}}
  post: {{type: static, {BALL}, position: [5, 0, 0], euler: [90 deg, 0, 0]}}
  stone: {{{BALL}, position: [9, 0, 0]}}
sensors:
  rim: {{type: imu, body: table, position: [2, 0, 0], euler: [0, 0, 90 deg]}}
  tilted: {{type: imu, body: post}}
  falling: {{type: imu, body: stone}}
""")
        # The centre lies along the sensor's y. A chord is shorter than its arc by (w dt)^2 / 24.
        assert_allclose(run["sensors/rim/acceleration"][1:], [[0, 3**2 * 2, G]] * 30, atol=5e-3)
        assert_allclose(run["sensors/rim/angular_velocity"], [[0, 0, 3]] * 31, atol=1e-5)
        assert_allclose(run["sensors/tilted/acceleration"], [[0, G, 0]] * 31, atol=1e-5)
        assert_allclose(run["sensors/falling/acceleration"][1:], 0, atol=1e-4)

    def test_contact_forces_carry_the_weight_awake_and_asleep(self):
        run = self.run_scene("""
steps: 120
gravity: [1, 0, -9.81]
bodies:
  ground: {type: static, shape: plane}
  low: {shape: {type: box, size: 0.5}, mass: 3, position: [0, 0, 0.25], euler: [0, 0, 90 deg]}
  top: {shape: {type: box, size: 0.3}, mass: 2, position: [0, 0, 0.65]}
sensors:
  scales: {type: contact, body: ground}
  both: {type: contact, body: low}
  lid: {type: contact, body: low, against: top, frame: sensor}
""")
        self.assertEqual(list(run["bodies/asleep"][[20, 120], 1]), [0, 1])
        weight = np.array([1, 0, -G])
        for frame in [20, 120]:
            assert_allclose(run["sensors/scales/force"][frame], 5 * weight, atol=0.05)
            assert_allclose(run["sensors/both/force"][frame], -3 * weight, atol=0.05)
            assert_allclose(run["sensors/both/normal_force"][frame], (5 + 2) * G, atol=0.05)
            assert_allclose(run["sensors/lid/force"][frame], [0, -2, -2 * G], atol=0.05)

    def test_contact_force_adds_up_to_the_momentum_of_a_bounce(self):
        run = self.run_scene(f"""
steps: 10
gravity: [0, 0, 0]
bodies:
  ground: {{type: static, shape: plane}}
  ball: {{{BALL}, mass: 1e-6, material: {{restitution: 0.5}}, position: [0, 0, 0.3],
          velocity: [0, 0, -4]}}
sensors:
  skin: {{type: contact, body: ball}}
""")
        assert_allclose(run["sensors/skin/force"][:, 2].sum() / 60, 1e-6 * 4 * 1.5, rtol=1e-3)

    def test_a_joint_sensor_reads_a_robots_joint_late_and_biased(self):
        self.write("lift.urdf", slider(mass=2, axis="0 0 1"))
        scene = """
steps: 60
robots:
  r: {urdf: lift.urdf, joints: {rail: {position: 0.1, drive: {stiffness: 2000, damping: 130}}}}
sensors:
  good: {type: joint, joint: r/rail}
  poor: {type: joint, joint: r/rail, latency: 0.05, bias: 1, velocity_bias: 2, torque_bias: 3}
"""
        run = self.run_scene(scene)
        for name, bias in [("position", 1), ("velocity", 2), ("effort", 3)]:
            truth = run[f"robots/r/{name}"]
            assert_allclose(run[f"sensors/good/{name}"], truth, rtol=1e-6)
            assert_allclose(run[f"sensors/poor/{name}"][3:], truth[:-3] + bias, atol=1e-4)
        assert_allclose(run["sensors/good/effort"][-1], 2 * G, rtol=1e-3)

        self.write("a.yaml", scene.replace("r/rail}", "r/rale}"))
        self.refused("simulate", "a.yaml", "-o", "b.h5", saying="did you mean 'r/rail'")

    def test_a_joint_sensor_reads_a_cantilever_in_its_own_frame(self):
        run = self.run_scene("""
steps: 30
bodies:
  beam: {shape: {type: box, size: [1, 0.1, 0.1]}, mass: 4, position: [0.5, 0, 0]}
joints:
  root: {type: fixed, bodies: [world, beam], anchor: [0, 0, 0]}
sensors:
  cell: {type: joint, joint: root, frame: sensor, euler: [90 deg, 0, 0], torque_bias: [1, 0, 0]}
""")
        assert_allclose(run["sensors/cell/force"][-1], [0, 4 * G, 0], atol=0.1)
        assert_allclose(run["sensors/cell/torque"][-1], [1, 0, 4 * G * 0.5], atol=0.1)

    def test_rays_meet_a_wall_a_ball_and_a_mesh(self):
        run = self.run_scene(f"""
steps: 30
assets:
  slab: {{shape: {{type: box, size: [9, 9, 1]}}}}
bodies:
  floor: {{type: static, asset: slab, position: [0, 0, -3.5]}}
  wall: {{type: static, shape: plane, position: [2, 0, 0], euler: [0, -90 deg, 0]}}
  ball: {{type: static, shape: {{type: sphere, radius: 0.5}}, position: [0, 4, 0], group: 2}}
  fog: {{type: static, trigger: true, shape: {{type: box, size: 1}}}}
  probe: {{type: kinematic, {BALL}, velocity: [1, 0, 0]}}
sensors:
  fan: {{type: rays, body: probe, count: [5, 2], azimuth: [-1, 1], elevation: [0, 0.5], mask: 1}}
  ring: {{type: rays, position: [0, 0, 0.3], count: 4, range: 7}}
  grid: {{type: rays, body: probe, euler: [0, 90 deg, 0], count: [2, 2], spread: [1, 1]}}
""")
        slant = np.outer(np.cos([0, 0.5]), np.cos(np.linspace(-1, 1, 5))).ravel()
        wanted = (2 - run["frames/time"][:, None]) / slant
        assert_allclose(run["sensors/fan/distance"], wanted, rtol=1e-5)
        assert_allclose(run["sensors/ring/distance"][0], [2, 4 - 0.4, 7, 7], rtol=1e-5)
        assert_array_equal(run["sensors/ring/body"][0], [1, 2, -1, -1])
        assert_allclose(run["sensors/grid/distance"], 3, rtol=1e-5)

    def test_noise_bias_and_latency(self):
        scene = f"""
steps: 600
episodes: 2
bodies:
  ground: {{type: static, shape: plane}}
  lift: {{type: kinematic, {BALL}, position: [0, 0, 1], velocity: [0, 0, 1]}}
sensors:
  imu: {{type: imu, body: lift, noise: 0.5, bias: [1, 2, 3], gyro_bias: {{uniform: [0, 1]}}}}
  now: &ray {{type: rays, body: lift, euler: [0, 90 deg, 0]}}
  late: {{<<: *ray, every: 3, latency: {{choice: [4/60, 10/60]}}}}
"""
        run = self.run_scene(scene, "--set", "record.checkpoint_every=301")
        self.kiln("replay", "a.h5", "--from", 301, "--backend", "check")
        noise = run["sensors/imu/acceleration"] - [1, 2, 3 + G]
        # Four standard errors of 1,202 samples.
        assert_allclose(noise.mean(axis=0), 0, atol=4 * 0.5 / 1202**0.5)
        others = np.column_stack([noise, np.roll(noise[:, 0], 1), np.roll(noise[:, 0], 601)])
        assert_allclose(np.cov(others.T), 0.25 * np.eye(5), atol=4 * 0.25 * (2 / 1202) ** 0.5)
        for episode in range(2):
            frames = slice(601 * episode, 601 * (episode + 1))
            bias = run["episodes/samples/sensors.imu.gyro_bias"][episode]
            assert_allclose(run["sensors/imu/angular_velocity"][frames], bias, rtol=1e-6)
            steps = [4, 10][run["episodes/samples/sensors.late.latency"][episode]]
            taken = np.maximum(np.arange(601) - steps, 0) // 3 * 3
            now, late = (run[f"sensors/{name}/distance"][frames] for name in ["now", "late"])
            assert_array_equal(late, now[taken])
        fewer = self.run_scene(scene, "--set", "record.every=7", "--set", "sensors.now=null")
        assert_array_equal(
            fewer["sensors/imu/acceleration"][:86], run["sensors/imu/acceleration"][:601:7]
        )

    def test_sensors_change_no_motion(self):
        run = ("simulate", ROOT / "configs" / "sensors.yaml", "-o", "a.h5", "--set", "episodes=1")
        run += ("--set", "record.channels=[bodies]", "--set", "terminate=null")
        run += ("--set", "expect=null")
        blind = self.report(*run, "--set", "sensors=null")
        self.assertEqual(self.report(*run)["hash"], blind["hash"])


class Actions(SceneTest):
    def test_keyframes_are_held_between_decisions(self):
        run = self.run_scene(f"""
steps: 8
dt: 0.1
control: {{decimation: 2}}
bodies:
  lift: {{type: kinematic, {BALL}, velocity: [7, 8, 9]}}
actions:
  ramp: {{input: bodies.lift.velocity.x, keyframes: [[0.1, 1], [0.5, 5]], limits: [0, 4.5]}}
  jump: {{input: bodies.lift.velocity.y, keyframes: [[0, 1], [0.3, 2]], interpolation: hold,
          decimation: 1}}
""")
        wanted = np.array([[7, 1, 1, 2, 2, 4, 4, 4.5, 4.5], [8, 1, 1, 1, 2, 2, 2, 2, 2], [9] * 9]).T
        assert_allclose(np.hstack([run["actions/ramp"], run["actions/jump"]]), wanted[:, :2])
        assert_allclose(run["bodies/velocity"][:, 0], wanted)
        assert_allclose(run["bodies/position"][-1, 0], wanted[1:].sum(axis=0) * 0.1, rtol=1e-6)

    def test_efforts_thrusts_and_drives(self):
        run = self.run_scene("""
steps: 180
gravity: [0, 0, 0]
x-cube: &cube {shape: {type: box, size: 1}, mass: 6}  # Its inertia is 1 kg m^2.
bodies:
  hub: {<<: *cube}
  wheel: {<<: *cube, mass: 12, position: [0, 0, 2]}
  rocket: {<<: *cube, position: [9, 0, 0], euler: [0, 0, 90 deg]}
  door: {<<: *cube, position: [-9, 0, 0]}
joints:
  axle: {type: hinge, bodies: [hub, wheel], axis: [0, 0, 1]}
  servo: {type: d6, bodies: [world, door], z: {drive: {stiffness: 600, damping: 120}}}
actions:
  spin: {input: joints.axle.effort, keyframes: [[0, 0.5]]}
  burn: {input: bodies.rocket.local_force, keyframes: [[0, 12, 0, 6]]}
  lift: {input: joints.*.z.drive.target, keyframes: [[0, 0], [2, 1]], interpolation: hold}
""")
        assert_allclose(run["bodies/angular_velocity"][-1, :2, 2], [-1.5, 0.75], rtol=1e-4)
        assert_allclose(run["bodies/velocity"][-1, 2], [0, 6, 3], atol=1e-3)
        self.assertEqual(list(run["bodies/asleep"][120:122, 3]), [1, 0])
        # A critically damped step at 10 rad/s. An implicit sub-step lags by about its length.
        t = np.arange(61) / 60
        rise = 1 - (1 + 10 * t) * np.exp(-10 * t)
        assert_allclose(run["bodies/position"][120:, 3, 2], rise, atol=0.02)

    def test_random_actions_have_their_moments_and_leave_each_other_alone(self):
        scene = f"""
steps: 400
episodes: 2
bodies:
  ball: {{{BALL}}}
actions:
  even: {{input: bodies.ball.force, uniform: [-1, 3]}}
  bell: {{input: bodies.ball.torque, normal: [0.5, 2]}}
"""
        run = self.run_scene(scene)
        drawn = np.hstack([run["actions/even"], run["actions/bell"]])[run["frames/step"] > 0]
        self.assertEqual(len(np.unique(drawn, axis=0)), 800)
        unit = (drawn - np.repeat([1, 0.5], 3)) / np.repeat([4 / 12**0.5, 2], 3)
        assert_allclose(unit.mean(axis=0), 0, atol=4 / 800**0.5)
        assert_allclose(np.cov(unit.T), np.eye(6), atol=4 * (2 / 800) ** 0.5)
        alone = self.run_scene(scene, "--set", "actions.even=null", "--shard", "1/2")
        assert_array_equal(alone["actions/bell"], run["actions/bell"][401:])

    def test_a_reset_clears_targets_delay_lines_and_broken_joints(self):
        run = self.run_scene(f"""
steps: 40
episodes: 3
bodies:
  arm: {{{BALL}, position: [1, 0, 0]}}
joints:
  motor: {{type: hinge, bodies: [world, arm], anchor: [0, 0, 0], axis: [0, 0, 1],
           drive: {{stiffness: 50, damping: 5}}}}
events:
  snap: {{type: break, joint: motor, time: 0.5}}
actions:
  swing: {{input: joints.motor.drive.target, keyframes: [[0, 0], [0.5, 1]]}}
sensors:
  imu: {{type: imu, body: arm, latency: 0.2}}
""", "--envs", 1)
        self.assertEqual(run["joints/broken"][40, 0], 1)
        first, *others = run["frames/hash"].reshape(3, 41)
        assert_array_equal(others, [first, first])

    def test_gravity_and_drive_gains_may_be_random(self):
        run = self.run_scene(f"""
steps: 120
episodes: 3
gravity: [0, 0, {{uniform: [-12, -2]}}]
bodies:
  weight: {{{BALL}, mass: 2}}
joints:
  spring: {{type: slider, bodies: [world, weight], axis: [0, 0, 1],
            drive: {{stiffness: {{log_uniform: [100, 400]}}, damping: 30}}}}
""")
        drawn = "episodes/samples/"
        sag = 2 * run[drawn + "gravity.z"] / run[drawn + "joints.spring.drive.stiffness"]
        assert_allclose(run["bodies/position"][120::121, 0, 2], sag, rtol=0.02)

    def test_mistakes_are_named(self):
        two = "{count: 2, step: [1, 0, 0]}"
        scene = f"""steps: 1
bodies: {{ground: {{type: static, shape: plane}}, ball: {{{BALL}, repeat: {two}}}}}
joints: {{pin: {{type: hinge, bodies: [world, ball/0], drive: {{damping: 1}}}}}}
"""
        for keys, saying in {
            "actions: {a: {input: bodies.ball/0.forse}}": "did you mean 'bodies.ball/0.force'",
            "actions: {a: {input: bodies.ground.force}}": "is not dynamic",
            "actions: {a: {input: bodies.ball/1.velocity}}": "only a kinematic body",
            "actions: {a: {input: joints.pin.drive.target}}": "has no stiffness",
            "actions: {a: {input: [bodies.b*.force, bodies.ball/1.force.x]}}": "already writes",
            "actions: {a: {input: joints.pin.effort, keyframes: [[0, 1, 2]]}}": "has 3 numbers",
            "actions: {a: {input: joints.pin.effort, keyframes: [[1, 1], [0, 2]]}}": "not later",
            "actions: {a: {input: joints.pin.effort, uniform: [1, 0]}}": "wrong order",
            "control: {observe: [bodies.ball/0.positon]}": "did you mean",
            "sensors: {s: {type: imu, body: ball}}": "name one, such as 'ball/0'",
            "sensors: {s: {type: contact}}": "needs 'body'",
            "sensors: {s: {type: rays, count: [9999, 9999]}}": "more than 2000000 rays",
        }.items():
            with self.subTest(keys):
                self.write("a.yaml", scene + keys)
                done = self.refused("simulate", "a.yaml", "-o", "a.h5", saying=saying)
                self.assertIn("a.yaml:4:", done.stderr)
