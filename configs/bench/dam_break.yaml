# 100,000 particles of water collapse along a tank of 3.2 by 1 m, and hit its far wall.
steps: 60
record: {every: 0}
bodies:
  floor: {type: static, shape: plane}
  back: {type: static, shape: plane, euler: [0, 90 deg, 0]}
  front: {type: static, shape: plane, euler: [0, -90 deg, 0], position: [3.2, 0, 0]}
  right: {type: static, shape: plane, euler: [-90 deg, 0, 0]}
  left: {type: static, shape: plane, euler: [90 deg, 0, 0], position: [0, 1, 0]}
particles:
  water: {shape: {type: box, size: [0.8, 1, 1]}, position: [0.4, 0.5, 0.5], spacing: 0.02}
