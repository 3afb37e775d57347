# One character climbs stairs, crosses a deck and pushes a crate off its end. Another rides a
# turntable, and a third walks into a slope that is too steep for it.
version: 1
duration: 8

bodies:
  ground: {type: static, shape: plane}
  stairs:
    type: static
    shape:
      type: compound
      parts:
        - {shape: {type: box, size: [4.9, 2, 0.2]}, position: [3.55, 0, 0.1]}
        - {shape: {type: box, size: [4.6, 2, 0.2]}, position: [3.7, 0, 0.3]}
        - {shape: {type: box, size: [4.3, 2, 0.2]}, position: [3.85, 0, 0.5]}
        - {shape: {type: box, size: [4, 2, 0.2]}, position: [4, 0, 0.7]}
  crate: {shape: {type: box, size: 0.7}, mass: 20, position: [4, 0, 1.15]}
  turntable:
    type: kinematic
    shape: {type: cylinder, radius: 1.5, length: 0.2}
    position: [1.5, -3.5, 0.1]
    angular_velocity: [0, 0, 40 deg/s]
  bank:
    type: static
    shape: {type: hull, points: [[0, 0, 0], [1, 0, 1.5], [2, 0, 0], [0, 2, 0], [1, 2, 1.5], [2, 2, 0]]}
    position: [6, -4.5, 0]

characters:
  porter: {position: [0, 0, 0.9], waypoints: [[5.8, 0], [5.8, 0.7], [3, 0.7]], speed: 1.2}
  rider: {shape: box, radius: 0.25, height: 1.2, position: [2.5, -3.5, 0.8]}
  hiker: {position: [4, -3.5, 0.9], velocity: [1, 0, 0], max_slope: 45 deg}

expect:
  porter_keeps_its_footing: {value: characters.porter.grounded, above: 0, when: always}
  porter_arrives: {value: characters.porter.waypoint, above: 2}
  crate_falls: {value: bodies.crate.position.z, below: 0.4}
  hiker_stays_below: {value: bodies.hiker.position.z, below: 0.92, when: always}
