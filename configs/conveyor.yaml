# A belt carries crates through a sensor gate. A ram pushes one off, and a kick launches another.
version: 1
duration: 5

bodies:
  ground: {type: static, shape: plane}
  belt: {type: static, shape: {type: box, size: [8, 0.8, 0.5]}, position: [0, 0, 0.25],
         surface_velocity: [1, 0, 0]}
  gate: {type: static, shape: {type: box, size: [0.05, 0.8, 0.6]}, position: [1.5, 0, 0.85], trigger: true}
  crate: {shape: {type: box, size: 0.4}, mass: 5, position: [-3.5, 0, 0.7],
          repeat: {count: 4, step: [1, 0, 0]}}
  ram:
    type: kinematic
    shape: {type: box, size: [0.7, 0.2, 0.3]}
    position: [0, -0.6, 0.7]
    keyframes:
      - {time: 1.3}
      - {time: 1.7, position: [0, 0.3, 0.7]}
      - {time: 2.0, position: [0, -0.6, 0.7]}

events:
  kick: {type: impulse, time: 2.5, body: crate/0, impulse: [0, -8, 20], point: [0.1, 0, 0]}
  halt: {type: set, time: 4, body: belt, surface_velocity: [0, 0, 0]}

expect:
  pushed_off: {value: bodies.crate/2.position.z, below: 0.3}
  passed_the_gate: {value: bodies.crate/3.position.x, above: 3.3, below: 3.6}
