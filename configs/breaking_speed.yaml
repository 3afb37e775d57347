# Two balls hit walls just below and just above the speed that breaks them.
# A ball of mass m that hits a wall at height h breaks its root at a speed of
# strength width thickness^2 impact_time / (6 m h), here 2.778 m/s. A wall holds at 0.97 times that
# and breaks at 1.03 times, whatever the step.
#
#   kiln simulate breaking_speed.yaml --set dt=1/120 -o run.h5
version: 1
duration: 0.2
gravity: [0, 0, 0]

assets:
  wall: {shape: {type: box, size: [1, 0.1, 1]}, fracture: {pattern: slice, slices: [1, 1, 5]}}

bodies:
  holds: {asset: wall, material: {density: 2400}, position: [-1, 0, 0.5], pin: &root {min: [-2, -1, -1], max: [2, 1, 0.001]}}
  breaks: {asset: wall, material: {density: 2400}, position: [1, 0, 0.5], pin: *root}
  slower: {shape: {type: sphere, radius: 0.05}, mass: 2, position: [-1, 0.3, 0.9], velocity: [0, -2.694, 0]}
  faster: {shape: {type: sphere, radius: 0.05}, mass: 2, position: [1, 0.3, 0.9], velocity: [0, -2.861, 0]}

expect:
  one_holds: {value: destructibles.holds.bond_health.min, above: 0.999, when: always}
  one_breaks: {value: destructibles.breaks.bond_health.min, below: 0.001, when: end}
