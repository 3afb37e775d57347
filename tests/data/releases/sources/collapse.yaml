# Two levels of chunks, damage events and debris.
seed: 8
episodes: 2
steps: 36
record: {every: 12, checkpoint_every: 18, compression: true}
assets:
  tower: {shape: {type: box, size: [0.4, 0.4, 1.2]}, fracture: {chunks: [3, 2]}}
  shelf: {shape: {type: box, size: [1.2, 0.3, 0.05]}, fracture: {pattern: slice, slices: [3, 1, 1]}}
materials:
  clay: {strength: {tension: 2e6}, elastic_limit: {tension: 5e5}, damage_rate: {uniform: [0.5, 2]}}
bodies:
  ground: {type: static, shape: plane}
  tower:
    asset: tower
    position: [0, 0, 0.6]
    pin: {min: [-1, -1, -0.1], max: [1, 1, 0.01]}
    debris: {max_volume: 0.03, lifetime: 0.2}
  shelf: {asset: shelf, material: clay, position: [2.6, 0, 0.3], stress_reduction: 1, pin: {min: [1, -1, 0], max: [2.01, 1, 1]}}
  jar: {shape: {type: box, size: 0.1}, mass: 4, position: [3, 0, 0.375]}
events:
  blast: {time: 0.2, type: radial_damage, position: [0.2, 0, {uniform: [0.3, 0.6]}], radius: 0.5, damage: 1.5}
  slice: {time: 0.3, type: plane_damage, position: [0, 0, 0.8], normal: [1, 0, 1], body: tower}
