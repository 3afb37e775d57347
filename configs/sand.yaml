# A column of dry sand slumps into a heap, and a damp one stands.
version: 1
duration: 0.7

materials:
  sand: {density: 1500, friction: 0.6}

bodies:
  ground: {type: static, shape: plane}

particles:
  dry: &column
    type: granular
    shape: {type: cylinder, radius: 0.1, length: 0.2}
    position: [0, 0, 0.1]
    material: sand
    spacing: 0.025
  damp: {<<: *column, position: [0.6, 0, 0.1], cohesion: 2000}

expect:
  at_rest: {value: kinetic_energy, below: 0.01}
