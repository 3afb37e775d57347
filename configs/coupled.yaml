# A hammock catches water, sand, a jelly and a wooden ball. A weight hangs under it.
# Cloth and soft bodies meet grains only under the explicit methods.
version: 1
duration: 1

bodies:
  ground: {type: static, shape: plane}
  ball: {shape: {type: sphere, radius: 0.07}, material: {density: 500}, position: [0.05, 0, 1]}
  weight: {shape: {type: box, size: 0.06}, position: [0, 0, 0.47]}

cloths:
  hammock:
    method: xpbd
    grid: {size: [0.9, 0.9], vertices: [13, 13]}
    position: [0, 0, 0.5]
    prestretch: [0.85, 0.85, 1]
    mass: 1.5
    damping: 2

soft_bodies:
  jelly: {method: explicit, shape: {type: box, size: 0.12}, resolution: 0.06, material: {young: 3e4}, position: [-0.15, 0.15, 0.75]}

particles:
  water: {method: pbf, shape: {type: box, size: [0.21, 0.21, 0.12]}, position: [0.12, -0.05, 0.6], spacing: 0.03}
  sand:
    type: granular
    shape: {type: box, size: 0.12}
    position: [-0.15, -0.15, 0.6]
    material: {density: 1500}
    spacing: 0.03

attachments:
  ropes: {deformable: hammock, vertices: [0, 6, 12, 78, 90, 156, 162, 168]}
  hook: {deformable: hammock, points: [[0, 0, 0]], to: weight}

expect:
  caught: {value: bodies.ball.position.z, above: 0.2}
  hanging: {value: bodies.weight.position.z, above: 0.1, below: 0.45}
