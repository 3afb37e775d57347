# Drops a fractured object about 1 m across. It breaks on the ground, and the pieces come to rest.
#
#   kiln cook meshes/arch.obj --fit 1 --center | kiln fracture --chunks 60 |
#     kiln simulate shatter.yaml --asset subject=- -o run.h5
#   kiln render run.h5 -o run.png
version: 1
dt: 1/240                 # Pieces of 10 cm that land at 7 m/s would cross each other in 1/60 s.
duration: 6
record: {every: 8}

assets:
  subject:
    shape: {type: cone, radius: 0.45, length: 1}
    fracture: {chunks: 40}

materials:
  plaster:
    density: 1200
    friction: 0.7
    rolling_friction: 0.005
    strength: {compression: 2e6, tension: 3e5, shear: 4e5}

bodies:
  ground: {type: static, shape: {type: plane}, material: {friction: 0.7}}
  subject:
    asset: subject
    material: plaster
    position: [0, 0, 3]
    euler: [25 deg, 15 deg, 0]
    angular_damping: 0.2

expect:
  nothing_sinks_in: {value: max_penetration, below: 0.05}
