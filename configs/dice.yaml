# A dataset: each episode throws a die of random size and material, until it leaves the table or
# time runs out. What each episode sampled is recorded under /episodes/samples.
version: 1
seed: 7
episodes: 64
duration: 3
dt: 1/120
record: {every: 4, contacts: false}

materials:
  wood: {density: 700, friction: {uniform: [0.3, 0.6]}, restitution: 0.4}
  rubber: {density: 1100, friction: 0.9, restitution: {normal: [0.7, 0.05]}}

bodies:
  table: {type: static, shape: {type: box, size: [2, 1, 0.1]}, position: [0, 0, -0.05]}
  die:
    shape: {type: box, size: {log_uniform: [0.03, 0.1]}, margin: 0.004}
    material: {choice: [wood, rubber]}
    position: [-0.8, 0, {uniform: [0.15, 0.4]}]
    orientation: random
    velocity: {uniform: [[0.5, -0.3, 0], [2, 0.3, 0]]}
    angular_velocity: {normal: [[0, 0, 0], [10, 10, 10]]}

terminate:
  fell_off: {value: bodies.die.position.z, below: -0.2}
