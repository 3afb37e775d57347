# Assets that are drawn at random, with textures and hulls.
seed: 5
episodes: 2
steps: 24
record: {every: 8, checkpoint_every: 12, compression: true}
solver: {type: pgs}
assets:
  room: {shape: {type: box, size: 2}}
  prop: {files: '*.h5'}
bodies:
  floor: {type: static, asset: room, position: [0, 0, -1]}
  prop: {asset: prop, scale: {uniform: [0.4, 0.6]}, position: [0, 0, 0.4], repeat: {count: 2, step: [0.8, 0, 0]}}
  egg: {shape: {type: ellipsoid, radii: [0.1, 0.15, 0.2]}, orientation: random, position: [0.5, 0.7, 0.3]}
