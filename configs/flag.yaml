# A flag in the wind, and a sheet that falls over a ball and folds on the ground.
version: 1
duration: 1

bodies:
  ground: {type: static, shape: plane}
  pole: {type: static, shape: {type: cylinder, radius: 0.015, length: 1.2}, position: [-1.43, 0, 0.6]}
  ball: {type: static, shape: {type: sphere, radius: 0.2}, position: [0.3, 0, 0.2]}

cloths:
  flag:
    grid: {size: [0.8, 0.5], vertices: [17, 11]}
    position: [-1, 0, 0.9]
    euler: [90 deg, 0, 0]
    pin_box: {min: [-1.5, -1, 0], max: [-1.399, 1, 2]}
    wind: [8, 2, 0]
    self_collision: false
  sheet:
    grid: {size: [1, 1], vertices: [20, 20]}
    position: [0.3, 0, 0.5]

expect:
  flies: {value: cloths.flag.position.186.x, above: -0.9}
  draped: {value: cloths.sheet.position.210.z, above: 0.39, below: 0.43}
