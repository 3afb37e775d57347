# A fractured body switches stages to lists of the active bodies, so it meets each system here.
episodes: 1
steps: 10
assets:
  block: {shape: {type: box, size: 0.3}, fracture: {chunks: 3}}
  uncut: {shape: {type: box, size: 0.2}, fracture: {chunks: 1}}
materials:
  soft: {young: 1e6, strength: {tension: 1e5}}
bodies:
  tile: {type: static, shape: {type: box, size: [2, 4, 0.2]}, position: [-1, 0, -0.1], repeat: {count: 2, step: [2, 0, 0]}}
  gate: {type: static, trigger: true, shape: {type: box, size: 0.3}, position: [0, -0.7, 0.15]}
  block: {asset: block, material: soft, spare_chunks: 0, position: [0, 0, 0.15]}
  uncut: {asset: uncut, material: soft, spare_chunks: 8, position: [1, 1, 0.1]}
  ram: {type: kinematic, shape: {type: box, size: 0.2}, position: [-0.27, 0, 0.2], keyframes: [{time: 0.2, position: [-0.22, 0, 0.2]}]}
  ball: {shape: {type: sphere, radius: 0.05}, bullet: true, position: [-0.5, -0.7, 0.2], velocity: [12, 0, -3]}
  lid: {shape: {type: box, size: 0.1}, position: [0, 0, 0.35]}
joints:
  strap: {type: ball, bodies: [block/1, lid], anchor: [0, 0, 0.3]}
cloths:
  sheet: {method: pbd, grid: {size: [0.3, 0.3], vertices: [3, 3]}, position: [1, 1, 0.22], velocity: [0, 0, -0.5]}
sensors:
  eye: {type: rays, position: [0, 0, 1], euler: [0, 90 deg, 0]}
