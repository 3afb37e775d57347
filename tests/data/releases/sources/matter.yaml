# Soft bodies, water and sand.
seed: 12
episodes: 2
steps: 12
record: {every: 4, checkpoint_every: 6, compression: true}
solver: {max_substeps: 8}
assets:
  can: {shape: {type: cylinder, radius: 0.1, length: 0.15}}
bodies:
  ground: {type: static, shape: plane}
  crate: {shape: {type: box, size: 0.15}, mass: 1, position: [0.3, 0, 0.075]}
soft_bodies:
  cube: {shape: {type: box, size: 0.2}, resolution: 0.1, material: {young: {uniform: [5e3, 1e4]}}, position: [0, 0.3, 0.15], record: [stress]}
  can: {asset: can, resolution: 0.2, model: neo_hookean, material: {young: 1e4, poisson: 0.4}, position: [0, 0.3, 0.4], self_collision: false, contact_offset: 0.005}
particles:
  water: {shape: {type: box, size: 0.3}, spacing: 0.08, position: [0, 0, 0.15], velocity: [1, 0.5, 0], surface_tension: 1, max_speed: 3}
  sand: {type: granular, emitter: {radius: 0.08, speed: 2, start: 0.05, duration: 0.2}, spacing: 0.07, position: [0.1, 0.1, 0.6], euler: [180 deg, 0, 0]}
robots:
  lift:
    position: [0, -0.3, 0.1]
    joints: {rail: {drive: {stiffness: 100, damping: 5, target: 0.3, max_force: 8}}}
    xml: >
      <robot name="lift"><link name="world"/>
      <link name="paddle"><collision><geometry><box size="0.2 0.05 0.15"/></geometry></collision></link>
      <joint name="rail" type="prismatic"><parent link="world"/><child link="paddle"/><axis xyz="0 1 0"/></joint>
      </robot>
attachments:
  tow: {deformable: cube, points: [[0.07, 0, 0]], to: crate}
