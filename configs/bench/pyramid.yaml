# A pyramid of 1240 unit cubes, 15 layers high.
steps: 600
solver: {sleep: false}
record: {contacts: false}
x-cube: &cube {type: box, size: 1}
bodies:
  ground: {type: static, shape: {type: box, size: [100, 100, 2]}, position: [0, 0, -1]}
  layer0: {shape: *cube, position: [-7, 7, 0.5], repeat: {count: [15, 15], step: [1, -1, 0]}}
  layer1: {shape: *cube, position: [-6.5, 6.5, 1.5], repeat: {count: [14, 14], step: [1, -1, 0]}}
  layer2: {shape: *cube, position: [-6, 6, 2.5], repeat: {count: [13, 13], step: [1, -1, 0]}}
  layer3: {shape: *cube, position: [-5.5, 5.5, 3.5], repeat: {count: [12, 12], step: [1, -1, 0]}}
  layer4: {shape: *cube, position: [-5, 5, 4.5], repeat: {count: [11, 11], step: [1, -1, 0]}}
  layer5: {shape: *cube, position: [-4.5, 4.5, 5.5], repeat: {count: [10, 10], step: [1, -1, 0]}}
  layer6: {shape: *cube, position: [-4, 4, 6.5], repeat: {count: [9, 9], step: [1, -1, 0]}}
  layer7: {shape: *cube, position: [-3.5, 3.5, 7.5], repeat: {count: [8, 8], step: [1, -1, 0]}}
  layer8: {shape: *cube, position: [-3, 3, 8.5], repeat: {count: [7, 7], step: [1, -1, 0]}}
  layer9: {shape: *cube, position: [-2.5, 2.5, 9.5], repeat: {count: [6, 6], step: [1, -1, 0]}}
  layer10: {shape: *cube, position: [-2, 2, 10.5], repeat: {count: [5, 5], step: [1, -1, 0]}}
  layer11: {shape: *cube, position: [-1.5, 1.5, 11.5], repeat: {count: [4, 4], step: [1, -1, 0]}}
  layer12: {shape: *cube, position: [-1, 1, 12.5], repeat: {count: [3, 3], step: [1, -1, 0]}}
  layer13: {shape: *cube, position: [-0.5, 0.5, 13.5], repeat: {count: [2, 2], step: [1, -1, 0]}}
  layer14: {shape: *cube, position: [0, 0, 14.5], repeat: {count: [1, 1], step: [1, -1, 0]}}
