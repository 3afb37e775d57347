# A dataset: each episode drops one fractured object, until it has come to rest. To pick the object
# from a folder of your own, which are about 0.5 m across, add --asset 'subject=broken/*.h5'.
# dataset.sbatch runs it as a Slurm array.
#
#   kiln simulate rubble.yaml --set episodes=100 -o rubble.h5
#   python3 padded_batches.py rubble.h5
version: 1
episodes: 8
dt: 1/240
duration: 1.5
record: {every: 8, contacts: false}

assets:
  subject:
    shape: {type: box, size: [0.5, 0.3, 0.2]}
    fracture: {chunks: 8}

bodies:
  ground: {type: static, shape: plane}
  subject:
    asset: subject
    material:
      density: {uniform: [800, 2400]}
      strength: {compression: 2e6, tension: {log_uniform: [3e4, 3e5]}, shear: 2e5}
    position: [0, 0, {uniform: [0.6, 1.5]}]
    orientation: random

terminate:
  at_rest: {value: kinetic_energy, below: 0.001}
