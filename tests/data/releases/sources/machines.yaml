# Joints, keyframes, a trigger, an event and queries.
seed: 4
episodes: 2
steps: 48
record: {every: 16, checkpoint_every: 24, compression: true}
bodies:
  belt: {type: static, shape: {type: box, size: [4, 2, 0.2]}, position: [0, 0, -0.1], surface_velocity: [0.5, 0, 0]}
  gate: {type: static, trigger: true, shape: {type: box, size: 0.5}, position: [0.6, 0, 0.25]}
  parcel: {shape: {type: box, size: 0.2}, position: [{uniform: [-0.1, 0.1]}, 0, 0.1]}
  lift: {type: kinematic, shape: {type: box, size: [1, 1, 0.1]}, position: [0, 3, 0], keyframes: [{time: 1, position: [0, 3, 0.5], euler: [0, 0, 1]}]}
  rider: {shape: {type: box, size: 0.3}, position: [0.2, 3, 0.2], lock: [rx]}
  a: {shape: &link {type: box, size: [0.5, 0.1, 0.05]}, position: [0.25, -3, 2], velocity: [0, {uniform: [-2, 2]}, 0]}
  b: {shape: *link, position: [0.75, -3, 2]}
  c: {shape: *link, position: [1.25, -3, 2]}
  d: {shape: *link, position: [1.75, -3, 2]}
  e: {shape: *link, position: [2.25, -3, 2]}
joints:
  shoulder: {type: ball, bodies: [world, a], anchor: [0, -3, 2]}
  elbow: {type: hinge, bodies: [a, b], anchor: [0.5, -3, 2], axis: [0, 1, 0], limits: [-0.5, 0.5]}
  piston: {type: slider, bodies: [b, c], axis: [1, 0, 0], drive: {stiffness: 500, damping: 20, target: 0.1}}
  weld: {type: fixed, bodies: [c, d], anchor: [1.5, -3, 2]}
  link: {type: ball, bodies: [d, e], anchor: [2, -3, 2], break_force: 50}
events:
  kick: {time: 0.5, type: impulse, body: rider, impulse: [0, 5, 0]}
queries:
  down: {type: raycast, body: rider, direction: [0, 0, -1], distance: 10}
  path: {type: sweep, position: [0, 0, 2], direction: [0, 0, -1], distance: 4, shape: {type: sphere, radius: 0.1}}
  zone: {type: overlap, position: [0, 3, 0], shape: {type: box, size: 1}}
