# A puck follows thrusts from a CSV file, swings a ray scanner by keyframes, and is jostled at random.
episodes: 4
duration: 4
bodies:
  ground: {type: static, shape: plane, material: {friction: 0.1}}
  wall: {type: static, shape: {type: box, size: [0.2, 6, 1]}, position: [4, 0, 0.5]}
  puck: {shape: {type: cylinder, radius: 0.25, length: 0.1}, mass: 2, material: {friction: 0.1}, position: [0, 0, 0.05]}
  head: {shape: {type: box, size: [0.2, 0.1, 0.1]}, mass: 0.2, position: [0, 0, 0.2]}
joints:
  neck: {type: hinge, bodies: [puck, head], axis: [0, 0, 1], drive: {stiffness: {uniform: [1, 2]}, damping: 0.1}}

control: {decimation: 3}
actions:
  drive: {input: [bodies.puck.local_force.x, bodies.puck.torque.z], file: control/route.csv}
  look: {input: joints.neck.drive.target, keyframes: [[0, 0], [1, 45 deg], [3, -45 deg], [4, 0]]}
  jostle: {input: bodies.puck.force.y, uniform: [-1, 1], decimation: 15}

sensors:
  imu: {type: imu, body: puck, noise: 0.05, gyro_noise: 0.002, gyro_bias: {normal: [[0, 0, 0], [0.01, 0.01, 0.01]]}}
  bumper: {type: contact, body: puck, against: wall}
  neck: {type: joint, joint: neck, frame: sensor}
  scan: {type: rays, body: head, count: 31, azimuth: [-60 deg, 60 deg], range: 10, noise: 0.01, every: 6, latency: 0.05}

terminate:
  near_the_wall: {value: sensors.scan.distance.min, below: 0.5}
expect:
  no_bump: {value: sensors.bumper.normal_force, below: 1, when: always}
  neck_holds_the_head: {value: sensors.neck.force.z, above: 1.8, below: 2.1}
