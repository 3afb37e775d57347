# Position-based particles with an emitter that moves, and a sink.
episodes: 2
steps: 8
solver: {max_substeps: 4}
bodies:
  hose: {type: kinematic, shape: {type: sphere, radius: 0.02}, position: [0, 0, 0.3], velocity: [0, 0.2, 0]}
particles:
  sand: {type: granular, emitter: {radius: 0.05, speed: 2, duration: 0.1, body: hose}, position: [0, 0, -0.1], euler: [180 deg, 0, 0], spacing: 0.05}
sinks:
  drain: {shape: plane, position: [0, 0, 0.1]}
