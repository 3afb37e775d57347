steps: 1
bodies:
  ground: {type: static, shape: plane}
  drone: {shape: {type: sphere, radius: 0.2}, position: [0, 0, 3]}
queries:
  down: {type: raycast, body: drone, direction: [0, 0, -1], distance: 10}
  path: {type: sweep, direction: [0, 1, 1], distance: 4, shape: {type: cone, radius: 1, length: 1}}
  zone: {type: overlap, position: [0, 0, 3], shape: {type: box, size: 1}, mask: 1}
