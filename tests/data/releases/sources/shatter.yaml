# Chunks that break on impact.
seed: 6
episodes: 2
steps: 36
record: {every: 12, checkpoint_every: 18, compression: true}
assets:
  block: {shape: {type: box, size: [0.8, 0.5, 0.3]}, fracture: {chunks: 5}}
  wall: {shape: {type: box, size: [0.1, 1, 1]}, fracture: {chunks: 5}}
materials:
  brick: {density: 1800, strength: {compression: 5e6, tension: 5e5, shear: 7e5}}
bodies:
  ground: {type: static, shape: plane}
  block: {asset: block, material: brick, orientation: random, position: [0, 0, 0.6], velocity: [0, 0, -6]}
  wall: {asset: wall, material: brick, position: [3, 0, 0.5], pin: {min: [2, -1, -0.1], max: [4, 1, 0.01]}}
  shot: {shape: {type: sphere, radius: 0.1}, mass: 30, position: [2, 0, 0.7], velocity: [{uniform: [10, 20]}, 0, 0]}
