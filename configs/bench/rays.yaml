# A scanner of 4,096 rays in a small room, with static boxes far outside its range.
# For 100 boxes: --set 'bodies.distant.repeat.count=[10, 10]'
steps: 600
record: {every: 0, contacts: false}
bodies:
  ground: {shape: plane, type: static}
  pillar:
    shape: {type: box, size: [0.5, 0.5, 3]}
    type: static
    position: [-3, -3, 1.5]
    repeat: {count: [4, 4], step: [2, 2, 0]}
  distant:
    shape: {type: box, size: 1}
    type: static
    position: [100, 100, 0.5]
    repeat: {count: [100, 100], step: [3, 3, 0]}
sensors:
  scan: {type: rays, position: [0, 0, 1], count: [256, 16], elevation: [-15 deg, 15 deg], range: 20}
