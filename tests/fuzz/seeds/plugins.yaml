# What a recording keeps of plug-ins, which is read without them.
steps: 1
plugins:
  parts:
    version: 2
    types:
      wedge:
        kind: shape
        numbers: [width]
        surfaces:
          - values: wedge width 1
            vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
            triangles: [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
      rope: {kind: joint, vectors: [wheel], flags: [slack]}
      gate: {kind: rule, texts: [ghosts]}
      rust: {kind: damage, numbers: [rate]}
bodies:
  block: {shape: {type: wedge, width: 1}, scale: 2}
joints:
  hook: {type: rope, bodies: [world, block], wheel: [0, 0, {uniform: [1, 2]}], slack: true}
rules:
  door: {type: gate, bodies: block, ghosts: fog}
events:
  tide: {type: rust, rate: 1, duration: 2}
