# A hundred intact walls of 1,000 chunks each. tests/bench/walls.py times them beside plain boxes.
version: 1
steps: 600
solver: {sleep: false}
record: {every: 0, contacts: false}

assets:
  wall: {shape: {type: box, size: [4, 0.3, 2]}, fracture: {chunks: 1000}}

bodies:
  ground: {type: static, shape: plane}
  wall:
    asset: wall
    material: {density: 2400}
    position: [0, 0, 1]
    pin: {min: [-3, -1, -0.1], max: [3, 1, 0.01]}
    repeat: {count: [10, 10, 1], step: [5, 3, 0]}
