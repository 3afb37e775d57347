# Every source of actions, and every sensor.
seed: 8
episodes: 2
steps: 24
record: {every: 8, checkpoint_every: 12, compression: true}
control: {decimation: 3}
bodies:
  ground: {type: static, shape: plane}
  crate: {shape: {type: box, size: 0.4}, position: [1, 0, 0.2]}
  rover: {shape: {type: cylinder, radius: 0.2, length: 0.1}, mass: 2, position: [0, 0, 0.3]}
  arm: {shape: {type: box, size: [0.4, 0.05, 0.05]}, mass: 0.2, position: [0.2, 0, 0.45]}
joints:
  turret: {type: hinge, bodies: [rover, arm], anchor: [0, 0, 0.45], axis: [0, 0, 1], drive: {stiffness: {uniform: [2, 5]}, damping: 0.3}}
actions:
  steer: {input: bodies.rover.torque.z}
  nudge: {input: bodies.crate.force.x, file: nudge.csv}
  aim: {input: joints.turret.drive.target, keyframes: [[0, 0], [1, 2]]}
  shove: {input: bodies.rover.local_force, normal: [0, 8]}
  twitch: {input: joints.turret.effort, uniform: [-1, 1], decimation: 5}
sensors:
  imu: {type: imu, body: arm, position: [0.1, 0, 0], noise: 0.1, gyro_bias: {normal: [0, 0.1]}, latency: {uniform: [0, 0.1]}}
  scales: {type: contact, body: ground, noise: 1}
  wrist: {type: joint, joint: turret, frame: sensor, every: 2}
  lidar: {type: rays, body: arm, count: [8, 2], elevation: [-0.6, -0.1], noise: 0.01, latency: 0.05}
