# Atwood's machine. The rope wears through once it has carried 20 J.
# kiln simulate pulley.yaml --plugin pulley.so -o pulley.h5
duration: 1.5
bodies:
  ground: {type: static, shape: plane}
  light: {shape: {type: box, size: 0.3}, mass: 2, position: [-0.5, 0, 2]}
  heavy: {shape: {type: box, size: 0.35}, mass: 3, position: [0.5, 0, 2]}
joints:
  rope:
    type: pulley
    bodies: [light, heavy]
    first_wheel: [-0.5, 0, 5]
    second_wheel: [0.5, 0, 5]
    life: 20
