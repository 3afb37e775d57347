# A rear-driven car pulls away over two bumps, turns left through some boxes, and brakes.
version: 1
duration: 9

materials:
  asphalt: {static_friction: 1, dynamic_friction: 0.8}

bodies:
  road: {type: static, shape: plane, material: asphalt}
  bump:
    type: static
    material: asphalt
    shape: {type: cylinder, radius: 0.5, length: 4}
    euler: [90 deg, 0, 0]
    position: [4, 0, -0.4]
    repeat: {count: 2, step: [2, 0, 0]}
  box: {shape: {type: box, size: 0.6}, mass: 3, position: [15, 8, 0.3], repeat: {count: [3, 1, 3], step: [0.62, 0, 0.6]}}
  car:                                   # x is forward, and z is up
    mass: 1200
    center_of_mass: [0.1, 0, -0.1]
    position: [0, 0, 0.6]
    shape:
      type: compound
      parts:
        - {shape: {type: box, size: [4, 1.5, 0.5]}}
        - {shape: {type: box, size: [2, 1.3, 0.5]}, position: [-0.3, 0, 0.5]}

vehicles:
  car:                                   # the body of the same name is its chassis
    wheel: {radius: 0.35, width: 0.22, travel: 0.3, stiffness: 30000, damping: 3000}
    wheels:
      front_left: {position: [1.35, 0.8, -0.35], steered: true, driven: false}
      front_right: {position: [1.35, -0.8, -0.35], steered: true, driven: false}
      rear_left: {position: [-1.35, 0.8, -0.35]}
      rear_right: {position: [-1.35, -0.8, -0.35]}
    engine: {curve: [[900 rpm, 160], [4000 rpm, 240], [6000 rpm, 200]], braking: 40}
    gearbox: {ratios: [3.5, 2.1, 1.4, 1], final_drive: 3.7}
    differential: limited_slip
    drag: 0.4

actions:
  pedals:
    input: [vehicles.car.throttle, vehicles.car.brake]
    interpolation: hold
    keyframes: [[0, 0.4, 0], [3, 0.1, 0], [6, 0, 0.6]]
  wheel: {input: vehicles.car.steer, keyframes: [[3, 0], [3.5, 20 deg], [5.5, 20 deg], [6, 0]]}

expect:
  stays_upright: {value: bodies.car.position.z, above: 0.4, below: 0.9, when: always}
  turns_left: {value: bodies.car.position.y, above: 5}
  stops: {value: bodies.car.velocity.length, below: 0.01}
