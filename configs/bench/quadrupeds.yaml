# 4096 quadrupeds follow random joint targets, and every fourth step is recorded.
episodes: 4096
dt: 1/120
steps: 240
solver: {sleep: false}
record: {every: 4, contacts: false}
control: {decimation: 4}
bodies:
  ground: {type: static, shape: plane}
robots:
  dog:
    urdf: ../robots/quadruped.urdf
    position: [0, 0, 0.35]
    material: {friction: {uniform: [0.6, 1]}}
    joints:
      "*": {armature: 0.002, drive: {stiffness: 60, damping: 2}}
      "*_pitch": {position: 0.7}
      "*_knee": {position: -1.4}
actions:
  thighs: {input: robots.dog.joints.*_pitch.drive.target, uniform: [0.5, 0.9]}
  knees: {input: robots.dog.joints.*_knee.drive.target, uniform: [-1.6, -1.2]}
