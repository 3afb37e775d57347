# A stack of 20 cubes, each up to 2 cm off centre.
# Written by scripts/bench_scene.py offset_stack
steps: 600
solver: {sleep: false}
record: {contacts: false}
x-cube: &cube {type: box, size: 1}
bodies:
  ground: {type: static, shape: {type: box, size: [100,100,2]}, position: [0,0,-1]}
  cube0: {shape: *cube, position: [-0.010542,0.005229,0.5]}
  cube1: {shape: *cube, position: [0.00017,-0.008195,1.5]}
  cube2: {shape: *cube, position: [-0.017978,0.005219,2.5]}
  cube3: {shape: *cube, position: [0.010991,-0.002248,3.5]}
  cube4: {shape: *cube, position: [-0.01934,-0.00557,4.5]}
  cube5: {shape: *cube, position: [-0.009982,0.003105,5.5]}
  cube6: {shape: *cube, position: [0.003628,-0.013477,6.5]}
  cube7: {shape: *cube, position: [-0.010597,-0.019234,7.5]}
  cube8: {shape: *cube, position: [0.014435,0.006925,8.5]}
  cube9: {shape: *cube, position: [0.007304,-0.001258,9.5]}
  cube10: {shape: *cube, position: [-0.011362,0.015819,10.5]}
  cube11: {shape: *cube, position: [-0.017178,0.007245,11.5]}
  cube12: {shape: *cube, position: [-0.014807,-0.00829,12.5]}
  cube13: {shape: *cube, position: [0.003315,0.004828,13.5]}
  cube14: {shape: *cube, position: [-0.009482,-0.010036,14.5]}
  cube15: {shape: *cube, position: [0.017228,0.012909,15.5]}
  cube16: {shape: *cube, position: [-0.006634,-0.01933,16.5]}
  cube17: {shape: *cube, position: [-0.004457,-0.001922,17.5]}
  cube18: {shape: *cube, position: [-0.001355,-0.019774,18.5]}
  cube19: {shape: *cube, position: [0.015002,-0.008456,19.5]}
