# Characters and vehicles.
seed: 10
episodes: 2
steps: 24
record: {every: 8, checkpoint_every: 12, compression: true}
bodies:
  hills: {type: static, shape: {type: heightfield, size: [16, 16], heights: [[0, 0, 0.3], [0, 0, 0.1], [0.2, 0, 0.4]]}}
  kerb: {type: static, shape: {type: box, size: [1, 2, 0.4]}, position: [-3, -4, 0]}
  crate: {shape: {type: box, size: [0.6, 1.6, 0.6]}, mass: 30, position: [-1, -3.65, 0.3]}
  deck: {shape: {type: box, size: [3, 4, 0.1]}, mass: 200, position: [-2, 2, 0.15]}
  cart: {shape: {type: box, size: [1.4, 0.8, 0.2]}, mass: 100, position: [-2, 1, 0.6], repeat: {count: [1, 2], step: [0, 1.5, 0]}}
characters:
  pusher: {position: [-1.7, -4, 0.9], velocity: [{uniform: [1, 2]}, 0, 0], repeat: {count: [1, 2], step: [0, 0.7, 0]}}
  climber: {shape: box, position: [-4, -4, 0.9], waypoints: [[-3, -4], [-3, -2]], speed: 3}
  hopper: {position: [-3.2, 3.5, 1.2], jump: 1, jump_speed: 2}
vehicles:
  cart:
    throttle: {uniform: [0.05, 0.1]}
    steer: {uniform: [-0.1, 0.1]}
    differential: limited_slip
    wheel: {radius: 0.2}
    wheels:
      front: {position: [0.6, 0, -0.25], steered: true, driven: false}
      left: {position: [-0.5, 0.45, -0.25]}
      right: {position: [-0.5, -0.45, -0.25]}
