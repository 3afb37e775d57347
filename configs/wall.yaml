# A brick wall stands for a minute with no damage, though its mortar would wear under more load.
version: 1
duration: 60
dt: 1/20                  # Nothing moves.
record: {every: 0}

assets:
  wall: {shape: {type: box, size: [4, 0.3, 2]}, fracture: {chunks: 100}}

materials:
  masonry:
    density: 1900
    strength: {compression: 8e6, tension: 4e5, shear: 5e5}
    elastic_limit: {compression: 3e6, tension: 1.5e5, shear: 2e5}

bodies:
  ground: {type: static, shape: plane}
  wall: {asset: wall, material: masonry, position: [0, 0, 1], pin: {min: [-3, -1, -0.1], max: [3, 1, 0.01]}}

expect:
  bonds_are_whole: {value: destructibles.wall.bond_health.min, above: 0.999999, when: end}
  chunks_are_whole: {value: destructibles.wall.chunk_health.min, above: 0.999999, when: end}
  it_bears_its_weight: {value: destructibles.wall.bond_stress.max, above: 37e3, when: end}  # rho g h
