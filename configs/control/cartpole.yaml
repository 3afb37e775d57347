# A controller balances a pole on a cart, while gusts push it.
#
#   kiln simulate cartpole.yaml --controller 'python3 cartpole.py' -o run.h5
episodes: 16
duration: 5
dt: 1/120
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

control:
  decimation: 2
  observe:
    - bodies.cart.position.x
    - bodies.cart.velocity.x
    - bodies.pole.orientation.y
    - sensors.imu.angular_velocity.y
actions:
  push: {input: joints.rail.effort, limits: [-20, 20]}
  gust: {input: bodies.pole.force.x, normal: [0, 0.05], decimation: 30}
sensors:
  imu: {type: imu, body: pole, gyro_noise: 0.01, latency: 1/120}

terminate:
  ran_off: {value: bodies.cart.position.length, above: 3}
expect:
  balanced: {value: control.return, above: 290}
