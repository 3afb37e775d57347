# Every convex shape.
seed: 3
episodes: 2
steps: 24
record: {every: 8, checkpoint_every: 12, compression: true}
materials:
  varied: {friction: {uniform: [0.3, 0.9]}, restitution: 0.3, rolling_friction: 0.02}
bodies:
  ground: {type: static, shape: plane}
  raft: {shape: {type: box, size: [3, 3, 0.1]}, position: [0, 0, 0.05]}
  crate: {shape: {type: box, size: 0.3}, position: [-1, -1, 0.26], repeat: {count: [2, 1, 1], step: [0.4, 0.4, 0]}}
  ball: {shape: {type: sphere, radius: {uniform: [0.1, 0.15]}}, material: varied, position: [-1, -1, 0.4], repeat: &row {count: [1, 1, 1], step: [0.5, 0, 0]}}
  pill: {shape: {type: capsule, radius: 0.08, length: 0.2}, orientation: random, position: [-1, -0.5, 0.4], repeat: *row}
  can: {shape: {type: cylinder, radius: 0.1, length: 0.2}, material: varied, orientation: random, position: [-1, 0, 0.4], repeat: *row}
  cone: {shape: {type: cone, radius: 0.1, length: 0.3}, orientation: random, position: [-1, 0.5, 0.4], repeat: *row}
  wedge:
    shape: {type: hull, points: [[0, 0, 0], [0.2, 0, 0], [0, 0.2, 0], [0, 0, 0.2], [0.15, 0.15, 0.1]]}
    orientation: random
    angular_velocity: [{normal: [0, 5]}, 3, 0]
    position: [-1, 1, 0.4]
    repeat: *row
