steps: 3
assets:
  beam: {shape: {type: box, size: [1, 0.2, 0.2]}, fracture: {slices: [3, 1, 1], jitter: 0.1}}
bodies:
  ground: {type: static, shape: plane}
  beam:
    asset: beam
    position: [0.5, 0, 0.1]
    pin: {min: [-1, -1, -1], max: [0.001, 1, 1]}
    debris: {max_volume: 0.001, lifetime: 1}
events:
  blast: {time: 0.01, type: radial_damage, position: [0.7, 0, 0.1], radius: 0.2, damage: 2}
expect:
  never: {value: bodies.ground.position.z, above: 1, when: always}
