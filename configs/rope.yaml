# A 20 kg weight swings on a rope into a sheet, and a steel wire sags under its own weight.
version: 1
duration: 1.5

bodies:
  ground: {type: static, shape: plane}
  weight: {shape: {type: sphere, radius: 0.08}, mass: 20, position: [-0.8, 0, 1.2]}

rods:
  rope: {points: [[0, 0, 1.2], [-0.72, 0, 1.2]], segments: 24, radius: 0.008, pin: [0]}
  wire:
    points: [[-0.5, 0.6, 1], [0.5, 0.6, 1]]
    radius: 0.002
    material: steel
    clamp: [0]
    damping: 20

cloths:
  curtain:
    grid: {size: [0.7, 0.6], vertices: [15, 13]}
    position: [0.25, 0, 0.6]
    euler: [0, 90 deg, 0]
    pin_box: {min: [0, -1, 0.94], max: [1, 1, 1]}

attachments:
  knot: {deformable: rope, vertices: [24], to: weight}

expect:
  holds: {value: bodies.weight.position.z, above: 0.38, when: always}
  # A beam's own weight bends it by density g L^4 / (2 young radius^2) = 45.8 mm.
  sags: {value: rods.wire.position.20.z, above: 0.953, below: 0.955}
