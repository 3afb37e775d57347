# 1024 small worlds, in each of which 8 cubes tumble down. Each episode draws its own offsets, and
# four numbers that are normalised into a rotation.
episodes: 1024
steps: 240
solver: {sleep: false}
record: {contacts: false}
bodies:
  ground: {type: static, shape: {type: box, size: [100, 100, 2]}, position: [0, 0, -1]}
  cube:
    shape: {type: box, size: 0.5}
    position: [{uniform: [-0.2, 0.2]}, {uniform: [-0.2, 0.2]}, 0.5]
    orientation: {uniform: [[-1, -1, -1, -1], [1, 1, 1, 1]]}
    repeat: {count: [1, 1, 8], step: [0, 0, 0.9]}
