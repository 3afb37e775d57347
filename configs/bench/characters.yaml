# 5,000 characters walk abreast on a plane.
# For 500: --set 'characters.walker.repeat.count=[10, 50]'
steps: 120
record: {every: 0, contacts: false}
bodies:
  ground: {shape: plane, type: static}
characters:
  walker: {position: [0, 0, 0.9], velocity: [1, 0, 0], repeat: {count: [100, 50], step: [2, 2, 0]}}
