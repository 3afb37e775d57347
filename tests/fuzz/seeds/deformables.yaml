steps: 3
dt: 1/500
solver: {max_substeps: 16}
bodies:
  ground: {type: static, shape: plane}
  weight: {shape: {type: box, size: 0.06}, position: [0, 0, 0.47]}
cloths:
  sheet: {grid: {size: [1, 1], vertices: [3, 3]}, position: [0, 0, 0.5], method: xpbd, pin: [0, 2], self_collision: true}
soft_bodies:
  jelly: {shape: {type: box, size: 0.1}, resolution: 0.1, material: {young: 3e3}, position: [1, 0, 0.05], record: [stress]}
particles:
  water: {emitter: {radius: 0.05, speed: 1, duration: 0.1}, position: [2, 0, 0.1], spacing: 0.1}
  sand: {type: granular, shape: {type: box, size: 0.2}, position: [3, 0, 0.1], spacing: 0.1}
attachments:
  hook: {deformable: sheet, points: [[0, 0, 0]], to: weight}
