# A straight stack of 20 unit cubes.
steps: 600
solver: {sleep: false}
record: {contacts: false}
bodies:
  ground: {type: static, shape: {type: box, size: [100, 100, 2]}, position: [0, 0, -1]}
  cube: {shape: {type: box, size: 1}, position: [0, 0, 0.5], repeat: {count: [1, 1, 20], step: [0, 0, 1]}}
