# A robot from a file, with meshes and a link that has no inertial.
episodes: 2
steps: 24
record: {every: 8, checkpoint_every: 12, compression: true}
bodies:
  ground: {type: static, shape: plane}
robots:
  arm: {urdf: arm.urdf, position: [0, 0, {uniform: [0.15, 0.2]}], record: [jacobian, gravity_torque]}
sensors:
  encoder: {type: joint, joint: arm/lift}
