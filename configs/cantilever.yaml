# A concrete beam 0.2 m deep bears its own weight up to a length of sqrt(strength h / (3 rho g)),
# which is 2.9146 m. One of 0.9 times that holds, and one of 1.1 times snaps at its root.
#
#   kiln simulate cantilever.yaml | kiln render --color stress -o cantilever.png
version: 1
duration: 0.4
record: {every: 2}

assets:
  beam: {shape: {type: box, size: [2.9146, 0.2, 0.2]}, fracture: {pattern: slice, slices: [20, 1, 1]}}

materials:
  concrete: {density: 2400, strength: {compression: 30e6, tension: 3e6, shear: 4e6}}

bodies:
  ground: {type: static, shape: plane}
  short:
    asset: beam
    material: concrete
    scale: [0.9, 1, 1]
    position: [1.31157, 0.5, 1.5]
    pin: &root {min: [-1, -1, 0], max: [0.001, 1, 2]}
  long: {asset: beam, material: concrete, scale: [1.1, 1, 1], position: [1.60303, -0.5, 1.5], pin: *root}

expect:                   # Each has 19 bonds, and then its pin.
  short_holds: {value: destructibles.short.bond_health.min, above: 0.999, when: always}
  long_loses_its_root: {value: destructibles.long.bond_health.19, below: 0.001, when: end}
  and_no_other_bond: {value: destructibles.long.bond_health.sum, above: 18.999, when: end}
  long_falls: {value: bodies.long/1.position.z, below: 1, when: end}
