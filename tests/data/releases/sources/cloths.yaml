# Every cloth method.
seed: 11
episodes: 2
steps: 12
record: {every: 4, checkpoint_every: 6, compression: true}
solver: {max_substeps: 8}
assets:
  globe: {shape: {type: hull, points: [[0.1, 0, 0], [-0.1, 0, 0], [0, 0.1, 0], [0, -0.1, 0], [0, 0, 0.1], [0, 0, -0.1]]}}
bodies:
  hills: {type: static, shape: {type: heightfield, size: [3, 3], heights: [[0, 0, 0], [0, 0.1, 0], [0, 0, 0]]}}
  post: {shape: {type: cylinder, radius: 0.05, length: 0.1}, position: [0.1, 0, 0.55], velocity: [0, 0, -2]}
cloths:
  a: {method: explicit, grid: &sheet {size: [0.5, 0.5], vertices: [4, 3]}, material: &soft {young: 2e4}, position: [0, 0, 0.15]}
  b: {method: semi_implicit, grid: *sheet, material: *soft, position: [0, 0.05, 0.2], euler: [0, 0, {uniform: [0, 1]}]}
  c: {method: implicit, grid: *sheet, material: {young: 1e5}, position: [0, 0, 0.25], pin: [0]}
  d: {method: pbd, grid: *sheet, position: [0.05, 0, 0.3], wind: [3, 0, 0]}
  e: {method: jacobi, iterations: 2, grid: *sheet, position: [0, 0, 0.35], internal_damping: 5}
  f: {grid: *sheet, material: {young: 1e4}, iterations: 2, position: [0, 0, 0.4], velocity: [0, 0, -6], rest_offset: 0.003}
  g: {method: fem, asset: globe, material: *soft, pressure: 5, position: [0.6, 0, 0.3]}
attachments:
  string: {deformable: g, vertices: [0], to: d}
