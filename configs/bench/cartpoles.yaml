# 4096 carts are pushed at random, and each episode ends when its cart has run off.
episodes: 4096
dt: 1/120
steps: 240
solver: {sleep: false}
record: {every: 2, contacts: false}
control: {decimation: 2}
bodies:
  cart: {shape: {type: box, size: [0.4, 0.2, 0.1]}, mass: 1, position: [0, 0, 1]}
  pole:
    shape: {type: box, size: [0.04, 0.04, 1]}
    mass: {uniform: [0.05, 0.2]}
    position: [0, 0, 1.5]
    angular_velocity: [0, {uniform: [-1, 1]}, 0]
joints:
  rail: {type: slider, bodies: [world, cart], axis: [1, 0, 0]}
  pivot: {type: hinge, bodies: [cart, pole], anchor: [0, 0, 1], axis: [0, 1, 0]}
actions:
  push: {input: joints.rail.effort, uniform: [-20, 20]}
terminate:
  ran_off: {value: bodies.cart.position.length, above: 3}
