# Every kind of convex shape tumbles into a valley. --asset drops a mesh among them:
#
#   kiln cook meshes/arch.obj --fit 1 --center --hulls 16 |
#     kiln simulate terrain.yaml --asset rock=- -o run.h5
version: 1
duration: 6
record: {every: 2}

assets:
  rock: {shape: {type: ellipsoid, radii: [0.5, 0.35, 0.25]}, hull_vertices: 20}

materials:
  soil: {friction: 0.8, rolling_friction: 0.02}

bodies:
  valley:
    type: static
    material: soil
    shape:
      type: heightfield
      size: [8, 8]
      heights:
        - [2.0, 1.6, 1.4, 1.7, 2.0]
        - [1.5, 0.5, 0.3, 0.6, 1.6]
        - [1.3, 0.2, 0.0, 0.3, 1.4]
        - [1.6, 0.6, 0.4, 0.5, 1.5]
        - [2.0, 1.7, 1.5, 1.6, 2.0]
  rock: {asset: rock, position: [-2.5, 0, 2.5], euler: [20 deg, 30 deg, 0]}
  thing:
    shape:
      choice:
        - {type: sphere, radius: 0.2}
        - {type: capsule, radius: 0.12, length: 0.3}
        - {type: box, size: [0.4, 0.3, 0.2], margin: 0.03}
        - {type: cylinder, radius: 0.2, length: 0.3}
        - {type: cone, radius: 0.2, length: 0.45}
        - {type: ellipsoid, radii: [0.3, 0.2, 0.12]}
        - {type: hull, points: [[0, 0, 0], [0.5, 0, 0], [0, 0.5, 0], [0, 0, 0.5]]}
    orientation: random
    scatter: {count: 40, min: [-2.5, -2.5, 1.5], max: [2.5, 2.5, 3]}

expect:
  rock_stays_above_ground: {value: bodies.rock.position.z, above: 0, when: always}
