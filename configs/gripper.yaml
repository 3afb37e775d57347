# A gripper closes on a box of random size and mass, lifts it, swings round and holds it.
version: 1
episodes: 4
duration: 4

bodies:
  ground: {type: static, shape: plane}
  box:
    shape: {type: box, size: [0.05, {uniform: [0.04, 0.06]}, 0.05]}
    mass: {uniform: [0.1, 0.4]}
    position: [0.4, 0, 0.025]

robots:
  arm:
    urdf: robots/picker.urdf
    fixed: true
    links:
      "*_finger": {material: {friction: 1}}
    joints:
      swing: {drive: {stiffness: 30, damping: 10}}
      lift: {drive: {stiffness: 1000, damping: 200}}
      grip: {position: 0.05, drive: {stiffness: 2000, damping: 200}}

events:
  close: {time: 0.2, type: drive, joint: arm/grip, target: 0}
  raise: {time: 0.8, type: drive, joint: arm/lift, target: 0.25}
  turn: {time: 1.6, type: drive, joint: arm/swing, target: 90 deg}

expect:
  lifted: {value: bodies.box.position.z, above: 0.26}
  carried: {value: bodies.box.position.y, above: 0.39}
