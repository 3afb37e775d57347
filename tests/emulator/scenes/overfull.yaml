# More pairs than an episode may have.
episodes: 1
steps: 1
bodies:
  ball: {shape: {type: sphere, radius: 100}, repeat: {count: [40, 40, 1], step: [1, 1, 0]}}
