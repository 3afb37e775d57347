# A blast in a world without fractured bodies.
episodes: 1
steps: 4
bodies:
  ground: {type: static, shape: plane}
  crate: {shape: {type: box, size: 0.2}, position: [0, 0, 0.1]}
  ram: {type: kinematic, shape: {type: box, size: 0.2}, position: [-0.21, 0, 0.11], velocity: [1, 0, 0]}
events:
  charge: {time: 0.02, type: blast, position: [0.3, 0, 0.1], radius: 0.5, damage: 0, impulse: 20}
