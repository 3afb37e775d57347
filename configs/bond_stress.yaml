# Three bodies whose stress has a closed form. Each `expect:` checks one bond against it, to 0.5%.
# A bond's stresses are compression (0), tension (1) and shear (2).
version: 1
steps: 3

assets:
  beam: {shape: {type: box, size: [2, 0.2, 0.2]}, fracture: {pattern: slice, slices: [10, 1, 1]}}
  rod: {shape: {type: box, size: [2, 0.1, 0.1]}, fracture: {pattern: slice, slices: [20, 1, 1]}}
  hanger: {file: meshes/hanger.obj, fracture: {pattern: slice, slices: [1, 1, 2]}}

bodies:
  beam: {asset: beam, material: {density: 2400}, position: [1, 0, 0], pin: {min: [-1, -1, -1], max: [0.001, 1, 1]}}
  rod: {asset: rod, material: {density: 2400}, position: [1, 2, 0], angular_velocity: [0, 0, 20], gravity_scale: 0}
  hanger:                 # Cut through its three bars, with 100 kg below the cut.
    asset: hanger
    material: {density: 4000}
    position: [1, -1, 0]
    pin: {min: [0, -2, 0.699], max: [2, 0, 1]}

expect:
  # Bending: 3 rho g L^2 / h = 1.41264 MPa at the root, and a quarter of that at mid-span.
  root: {value: destructibles.beam.bond_stress.9.1, above: 1.4056e6, below: 1.4197e6, when: end}
  mid_span: {value: destructibles.beam.bond_stress.4.1, above: 351.4e3, below: 354.9e3, when: end}
  # Spin: rho omega^2 (R^2 - r^2) / 2 = 480 kPa at the middle, and 360 kPa halfway out.
  middle: {value: destructibles.rod.bond_stress.9.1, above: 477.6e3, below: 482.4e3, when: end}
  halfway: {value: destructibles.rod.bond_stress.14.1, above: 358.2e3, below: 361.8e3, when: end}
  # Load sharing: the bars stretch alike, so each bears m g / (the sum of their areas) = 16350 Pa.
  bar_0: {value: destructibles.hanger.bond_stress.0.1, above: 16268, below: 16432, when: end}
  bar_1: {value: destructibles.hanger.bond_stress.1.1, above: 16268, below: 16432, when: end}
  bar_2: {value: destructibles.hanger.bond_stress.2.1, above: 16268, below: 16432, when: end}
