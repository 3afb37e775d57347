# A cube of 1000 kg rests on one of 1 kg.
steps: 600
solver: {sleep: false}
record: {contacts: false}
bodies:
  ground: {type: static, shape: {type: box, size: [100, 100, 2]}, position: [0, 0, -1]}
  light: {shape: {type: box, size: 1}, mass: 1, position: [0, 0, 0.5]}
  heavy: {shape: {type: box, size: 1}, mass: 1000, position: [0, 0, 1.5]}
