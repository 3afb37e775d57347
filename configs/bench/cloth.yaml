# A level sheet swings from two corners. Its edges are rigid, and it neither bends nor collides.
steps: 300
solver: {sleep: false}
record: {every: 0}
cloths:
  sheet:
    grid: {size: [3.15, 3.15], vertices: [64, 64], diagonals: one}
    mass: 4.096
    shear: 1
    bending: 0
    self_collision: false
    pin: [0, 63]
