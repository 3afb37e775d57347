# 100 chains of 30 capsules on ball joints swing down from level.
steps: 600
solver: {sleep: false}
record: {contacts: false}
bodies:
  link:
    shape: {type: capsule, radius: 0.05, length: 0.4}
    position: [0.25, 49.5, 0]
    euler: [0, 90 deg, 0]
    repeat: {count: [30, 100], step: [0.5, -1, 0]}
joints:
  hook:
    type: ball
    bodies: [world, link/0]
    anchor: [0, 49.5, 0]
    repeat: {count: [1, 100], step: [0, -1, 0]}
  joint:
    type: ball
    bodies: [link/0, link/1]
    anchor: [0.5, 49.5, 0]
    repeat: {count: [29, 100], step: [0.5, -1, 0]}
