# A motor swings a hammer, which knocks a lamp off its rope. A door falls shut against its limit.
version: 1
duration: 4

bodies:
  ground: {type: static, shape: plane}
  hammer:
    shape:
      type: compound
      parts:
        - {shape: {type: capsule, radius: 0.04, length: 1}, position: [0, 0, -0.5]}
        - {shape: {type: cylinder, radius: 0.12, length: 0.3}, position: [0, 0, -1], euler: [0, 90 deg, 0],
           material: {density: 7800}}
    position: [0, 0, 1.5]
  lamp: {shape: {type: cone, radius: 0.2, length: 0.3}, mass: 2, position: [1, 0, 1.5],
         material: {rolling_friction: 0.01}}
  door: {shape: {type: box, size: [0.8, 0.04, 1.4]}, mass: 12, position: [-2.4, 0, 0.75],
         angular_velocity: [0, 0, -6]}
  link:
    shape: {type: capsule, radius: 0.04, length: 0.12}
    position: [-0.9, 1.2, 2]
    euler: [0, 90 deg, 0]
    repeat: {count: 8, step: [0.2, 0, 0]}

joints:
  motor: {type: hinge, bodies: [world, hammer], axis: [0, -1, 0],
          drive: {damping: 5000, target_velocity: 180 deg/s, max_force: 2000}}
  rope: {type: distance, bodies: [world, lamp], anchor: [1, 0, 2.2], second_anchor: [1, 0, 1.65],
         max: 0.55, break_force: 60}
  closer: {type: hinge, bodies: [world, door], anchor: [-2, 0, 0.75], axis: [0, 0, 1],
           limits: [-90 deg, 0], drive: {stiffness: 12, damping: 4}}
  hook: {type: ball, bodies: [world, link/0], anchor: [-1, 1.2, 2]}
  chain: {type: ball, bodies: [link/0, link/1], anchor: [-0.8, 1.2, 2],
          repeat: {count: 7, step: [0.2, 0, 0]}}

expect:
  rope_snaps: {value: joints.rope.broken, above: 0}
  chain_holds: {value: bodies.link/7.position.z, above: 0.45, when: always}
