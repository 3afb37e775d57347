# A scene to start from: a ball of random speed knocks down a stack of crates.
# Units are SI and radians, and Z is up. `kiln schema --markdown` lists every key.
version: 1
seed: 1
episodes: 1                      # Each episode samples its own random values.
duration: 3                      # Or steps: 180.
dt: 1/60
record: {every: 2}               # Keep every second step.

materials:
  wood: {density: 600, friction: 0.5}
  rubber: {density: 1100, friction: 0.9, restitution: 0.5}

# To use a mesh, name it here and give a body `asset: mine` in place of its shape.
# assets:
#   mine: {file: mine.obj, fit: 0.5, center: true, hulls: 16}

bodies:
  ground: {type: static, shape: {type: plane}}
  crate:                         # crate/0 to crate/8
    shape: {type: box, size: [0.3, 0.3, 0.3]}
    material: wood
    position: [0, -0.32, 0.15]
    repeat: {count: [1, 3, 3], step: [0, 0.32, 0.3]}
  ball:
    shape: {type: sphere, radius: 0.2}
    material: rubber
    position: [-2, 0.1, 0.6]
    velocity: [{uniform: [5, 7]}, 0, 1]

expect:                          # kiln exits 1 if one of these fails.
  ball_stays_above_ground: {value: bodies.ball.position.z, above: 0.1, when: always}
