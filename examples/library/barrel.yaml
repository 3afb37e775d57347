# One barrel lands on its end, and another on top of it. A third slides until it rolls.
# kiln simulate barrel.yaml --plugin barrel.so -o barrel.h5
duration: 3
x-barrel: &barrel {type: barrel, radius: 0.5, length: 0.7}
bodies:
  ground: {type: static, shape: plane}
  lower: {shape: *barrel, position: [0, 0, 0.5], euler: [10 deg, 0, 0]}
  upper: {shape: *barrel, position: [0.05, 0, 1.6]}
  rolling: {shape: *barrel, position: [-2, -1.5, 0.5], euler: [90 deg, 0, 0], velocity: [2, 0, 0]}
