# Wheels make the island iterative. The deck has more contacts than there are colours.
episodes: 1
steps: 3
assets: {stone: {shape: {type: box, size: 0.2}}}
bodies:
  ground: {type: static, shape: plane}
  stone: {asset: stone, position: [3, 0, 0.1]}
  truck: {shape: {type: box, size: [1, 1, 0.1]}, mass: 30, position: [0, 0, 0.3]}
  cargo: {shape: {type: sphere, radius: 0.05}, position: [-0.4, -0.4, 0.4], repeat: {count: [6, 5, 1], step: [0.15, 0.15, 0]}}
  ball: {shape: {type: sphere, radius: 0.05}, material: {restitution: 0.6}, position: [-0.1, -0.1, 0.53], velocity: [0, 0, -3]}
joints:
  strap: {type: ball, bodies: [truck, cargo/0], anchor: [-0.4, -0.4, 0.35]}
vehicles:
  truck:
    wheel: {radius: 0.12}
    wheels: {a: {position: [0.3, 0.3, -0.2]}, b: {position: [0.3, -0.3, -0.2]}, c: {position: [-0.3, 0, -0.2]}}
