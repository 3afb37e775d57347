# More shapes than CUB sorts in one block.
episodes: 1
steps: 1
solver: {type: pgs}
bodies:
  ball: {shape: {type: sphere, radius: 0.1}, repeat: {count: [30, 30, 2], step: [1, 1, 0.19]}}
