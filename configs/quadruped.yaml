# Quadrupeds of random mass and friction land on PD drives, take a shove, crouch and keep standing.
version: 1
episodes: 8
dt: 1/120
duration: 2.5
record: {every: 4}

bodies:
  ground: {type: static, shape: plane}

robots:
  dog:
    urdf: robots/quadruped.urdf
    position: [0, 0, 0.35]
    material: {friction: {uniform: [0.6, 1]}}
    links:
      trunk: {mass_scale: {uniform: [0.8, 1.5]}}
    joints:
      "*": {armature: 0.002, drive: {stiffness: {uniform: [50, 70]}, damping: 2}}
      "*_pitch": {position: 0.7}
      "*_knee": {position: -1.4}

events:
  shove: {time: 0.8, type: impulse, body: dog/trunk, impulse: [0, 2, 0]}
  thighs: {time: 1.5, type: drive, joint: dog/*_pitch, target: 0.9}
  knees: {time: 1.5, type: drive, joint: dog/*_knee, target: -1.8}

expect:
  stands: {value: bodies.dog/trunk.position.z, above: 0.18, when: always}
  crouches: {value: robots.dog.*_knee.position, below: -1.75}
