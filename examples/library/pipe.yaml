# A ball rolls down the inside of a fixed pipe, and a loose pipe rolls over the ground.
# kiln simulate pipe.yaml --plugin pipe.so -o pipe.h5
duration: 2
bodies:
  ground: {type: static, shape: plane}
  chute:
    type: static
    shape: {type: pipe, inner_radius: 0.25, radius: 0.3, length: 3}
    position: [0, 0, 1]
    euler: [0, -70 deg, 0]
  ball: {shape: {type: sphere, radius: 0.15}, position: [-1.162, 0, 1.316]}
  hoop:
    shape: {type: pipe, inner_radius: 0.4, radius: 0.5, length: 0.6}
    position: [-1, -1.5, 0.5]
    euler: [90 deg, 0, 0]
    velocity: [2, 0, 0]
