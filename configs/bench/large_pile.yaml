# 100,000 mixed shapes fall into a pit, in 20 layers. Each kind has its own spacing, so that no two
# columns land alike.
steps: 120
solver: {sleep: false}
record: {every: 0, contacts: false}
bodies:
  ground: {type: static, shape: plane}
  west: {type: static, shape: plane, euler: [0, 90 deg, 0], position: [-0.6, 0, 0]}
  east: {type: static, shape: plane, euler: [0, -90 deg, 0], position: [75.2, 0, 0]}
  south: {type: static, shape: plane, euler: [-90 deg, 0, 0], position: [0, -0.6, 0]}
  north: {type: static, shape: plane, euler: [90 deg, 0, 0], position: [0, 37.6, 0]}
  box:
    shape: {type: box, size: [0.5, 0.3, 0.4]}
    position: [0, 0, 0.5]
    euler: [0.3, 0.5, 0.1]
    repeat: {count: [100, 50, 5], step: [0.75, 0.75, 3]}
  ball:
    shape: {type: sphere, radius: 0.25}
    position: [0.02, 0.01, 1.25]
    repeat: {count: [100, 50, 5], step: [0.752, 0.747, 3]}
  prism:
    shape:
      type: hull
      points:
        [[0.25, 0, 0.2], [0.125, 0.217, 0.2], [-0.125, 0.217, 0.2], [-0.25, 0, 0.2],
         [-0.125, -0.217, 0.2], [0.125, -0.217, 0.2], [0.25, 0, -0.2], [0.125, 0.217, -0.2],
         [-0.125, 0.217, -0.2], [-0.25, 0, -0.2], [-0.125, -0.217, -0.2], [0.125, -0.217, -0.2]]
    position: [-0.01, 0.02, 2]
    euler: [1.1, 0.2, 0.7]
    repeat: {count: [100, 50, 5], step: [0.748, 0.753, 3]}
  capsule:
    shape: {type: capsule, radius: 0.15, length: 0.3}
    position: [0.01, -0.02, 2.75]
    euler: [0.6, 1.2, 0.4]
    repeat: {count: [100, 50, 5], step: [0.751, 0.749, 3]}
