# A post stands in a metre of water, and its foot rusts through after a second.
# kiln simulate rust.yaml --plugin rust.so -o rust.h5
duration: 2
assets:
  post: {shape: {type: box, size: [0.3, 0.3, 3]}, fracture: {chunks: 24}}
bodies:
  ground: {type: static, shape: plane}
  post: {asset: post, position: [0, 0, 1.5], pin: {min: [-1, -1, -0.1], max: [1, 1, 0.01]}}
events:
  tide: {type: rust, level: 1, rate: 1}
