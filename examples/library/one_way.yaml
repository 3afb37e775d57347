# Thrown up at a platform, one ball lands on it and one falls back. A ghost drops straight through.
# kiln simulate one_way.yaml --plugin one_way.so -o one_way.h5
duration: 2
bodies:
  ground: {type: static, shape: plane}
  platform: {type: static, shape: {type: box, size: [3, 1, 0.1]}, position: [0, 0, 1]}
  fast: {shape: {type: sphere, radius: 0.2}, position: [-1, 0, 0.2], velocity: [0, 0, 6]}
  slow: {shape: {type: sphere, radius: 0.2}, position: [0, 0, 0.2], velocity: [0, 0, 4.2]}
  ghost: {shape: {type: sphere, radius: 0.2}, position: [1, 0, 2]}
rules:
  gate: {type: one_way, bodies: platform}
