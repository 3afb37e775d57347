# A rubber cantilever of 12,800 tetrahedra swings under its own weight.
steps: 30
record: {every: 0}
soft_bodies:
  beam:
    shape: {type: box, size: [1, 0.2, 0.2]}
    resolution: 0.025
    position: [0.5, 0, 0]
    material: {young: 1e6, poisson: 0.3}
    self_collision: false
    pin: {min: [-1, -1, -1], max: [0.001, 1, 1]}
