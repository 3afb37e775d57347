# A dam breaks in a tank and carries off a wooden block, while a jet of oil pours in.
version: 1
duration: 1

bodies:
  ground: {type: static, shape: plane}
  back: {type: static, shape: plane, euler: [0, 90 deg, 0]}
  front: {type: static, shape: plane, euler: [0, -90 deg, 0], position: [0.7, 0, 0]}
  right: {type: static, shape: plane, euler: [-90 deg, 0, 0], position: [0, -0.15, 0]}
  left: {type: static, shape: plane, euler: [90 deg, 0, 0], position: [0, 0.15, 0]}
  block: {shape: {type: box, size: [0.14, 0.14, 0.08]}, material: {density: 400}, position: [0.15, 0, 0.36]}

particles:
  water: {shape: {type: box, size: [0.3, 0.3, 0.3]}, position: [0.15, 0, 0.15], spacing: 0.03}
  oil:
    emitter: {radius: 0.04, speed: 1.5, start: 0.3, duration: 0.5}
    position: [0.55, 0, 0.5]
    euler: [180 deg, 0, 0]
    spacing: 0.03
    material: {density: 900}
    viscosity: 0.1

expect:
  afloat: {value: bodies.block.position.z, above: 0.06}
