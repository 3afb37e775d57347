# Version 1 of the scene format, with every kind of key. Later versions must still read it.
version: 1
seed: 12345678901234567890
episodes: 3
dt: 1/120
duration: 0.25
gravity: [0, 0, {normal: [-9.81, 0.1]}]
solver: {type: tgs, substeps: 3, sleep: no}
record: {every: 2, contacts: true, checkpoint_every: 10, compression: true}

x-slab: &slab {type: box, size: [1, 0.2, 0.6]}

assets:
  slab: {shape: *slab, fracture: {chunks: [2, 2], seed: 3}}
  cone: {shape: {type: cone, radius: 0.3, length: 0.5}, fit: 1, center: true}

materials:
  rubber: {density: 1100, friction: {log_uniform: [0.5, 2]}, restitution: 0.7, young: 1e6, poisson: 0.45}
  "odd: \"name\"": {static_friction: 0.9, dynamic_friction: 0.1, strength: {tension: 1e5}}

bodies:
  ground: {type: static, shape: plane, surface_velocity: [0.1, 0, 0]}
  hills:
    type: static
    shape: {type: heightfield, size: [2, {uniform: [2, 3]}], heights: [[0, 0.1, 0], [0.2, 0, 0.3]]}
    position: [9, 0, 0]
  ramp:
    type: static
    shape: {type: mesh, vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 1]], triangles: [[0, 1, 2]]}
    position: [-9, 0, 0]
  lift:
    type: kinematic
    shape: *slab
    position: [0, -5, 1]
    keyframes: [{time: 0.1, position: [0, -5, 1.1]}, {time: 1/3, euler: [0, 0, 30 deg]}]
  "null": {type: static, shape: {type: sphere, radius: 1}, trigger: true, mask: 0x3, position: [0, 0, 3]}
  ball: &ball
    shape: {choice: [{type: sphere, radius: {uniform: [0.1, 0.2]}}, {type: ellipsoid, radii: [0.1, 0.2, 0.3]}]}
    material: {choice: [rubber, {density: 1/3}]}
    position: {uniform: [[0, 0, 1], [0.1, 0.1, 2]]}
    orientation: random
    scale: {uniform: [1, 2]}
  twin: {<<: *ball, position: [2, 0, 1], lock: [x, rz], bullet: true}
  tool:
    shape:
      type: compound
      parts:
        - {shape: {type: cylinder, radius: 0.1, length: 1, margin: 0.01}, euler: [0, 90 deg, 0]}
        - {shape: {type: hull, points: [[0, 0, 0], [0.3, 0, 0], [0, 0.3, 0], [0, 0, 0.3]]}, material: rubber}
    position: [0, 3, 1]
    repeat: {count: [2], step: [2, 0, 0]}
  wall: {asset: slab, material: "odd: \"name\"", position: [0, 8, 0.3], pin: {min: [-1, 7, -0.1], max: [1, 9, 0.01]}}
  prop: {asset: {choice: [cone, slab]}, position: [5, 5, 1], velocity: [{choice: [1, 2]}, 0, 0]}

joints:
  pivot: {type: hinge, bodies: [world, tool/0], axis: [0, 1, 0], limits: [-30 deg, {uniform: [0, 1]}],
          drive: {damping: 5, target_velocity: 1, max_force: 9}, break_force: 1e5}
  rope: {type: distance, bodies: [ball, twin], max: 3, spring: {stiffness: 10}}
  mount: {type: d6, bodies: [tool/0, tool/1], x: free, twist: {limits: [-1, 1]}, swing_limit: 0.5}

events:
  kick: {type: impulse, time: {uniform: [0, 0.1]}, body: tool, impulse: [0, 1, 0], point: [0.5, 0, 0]}
  turn: {type: drive, time: 0.1, joint: pivot, target_velocity: -1}
terminate:
  fallen: {value: bodies.ball.position.z, below: -1}
expect:
  held: {value: joints.pivot.broken, below: 1, when: always}
