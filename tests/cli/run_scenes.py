"""Small scenes, and ways to damage a recording, for the tests of simulate, replay and diff."""

import shutil
from pathlib import Path

import h5py
import numpy as np

DROP = """
episodes: 5
steps: 60
record: {checkpoint_every: 25}
bodies:
  ground: {type: static, shape: {type: plane}}
  ball: {shape: {type: sphere, radius: 0.1}, position: [0, 0, {uniform: [0.5, 1]}],
         velocity: [1, 0, 0]}
  crate: {shape: {type: box, size: [0.3, 0.3, 0.3]}, position: [0, 2, 0.4], euler: [20 deg, 0, 0]}
"""

# A joint, a fractured body and contacts, with checkpoints that fall between frames.
EVERY_SYSTEM = """
steps: 90
record: {every: 4, checkpoint_every: 15}
assets:
  slab: {shape: {type: box, size: [1, 0.5, 0.2]}, fracture: {chunks: 6}}
bodies:
  ground: {type: static, shape: {type: plane}}
  bob: {shape: {type: sphere, radius: 0.1}, position: [1, 3, 2]}
  slab:
    asset: slab
    position: [0, 0, 1.5]
    euler: [10 deg, 20 deg, 0]
    material: {strength: {compression: 2e5, tension: 3e4, shear: 4e4}}
joints:
  pivot: {type: hinge, bodies: [world, bob], anchor: [0, 3, 2], axis: [0, 1, 0]}
"""

# A cloth, a soft body, a block of water, and a jet that has not yet emitted all its particles.
EVERY_DEFORMABLE = """
steps: 6
record: {every: 2}
bodies:
  ground: {type: static, shape: plane}
cloths:
  sheet: {grid: {size: [0.4, 0.4], vertices: [5, 4]}, position: [0, 0, 0.3], pin: [0, 4]}
soft_bodies:
  jelly: {shape: {type: box, size: 0.2}, resolution: 0.1, material: {young: 3e4},
          position: [0.5, 0, 0.1], record: [stress]}
particles:
  water: {shape: {type: box, size: 0.15}, position: [-0.5, 0, 0.1], spacing: 0.05}
  jet: {emitter: {radius: 0.05, speed: 1, duration: 0.3}, position: [0, 0.5, 0.3], spacing: 0.05}
"""


def edited(source: Path, name: str) -> h5py.File:
    """Opens a copy of a recording for writing."""
    return h5py.File(shutil.copy(source, source.with_name(name)), "r+")


def flip_last_bit(dataset: h5py.Dataset, index: tuple[int, ...]) -> None:
    value = np.array(dataset[index])
    value.reshape(1).view(np.uint8)[0] ^= 1
    dataset[index] = value


def flip_on_disk(source: Path, name: str, path: str, index: tuple[int, ...]) -> None:
    """Flips the last bit of one number in a copy, and leaves the checksums as they were."""
    with h5py.File(source) as file:
        dataset = file[path]
        place = int(np.ravel_multi_index(index, dataset.shape)) * dataset.dtype.itemsize
        chunk = dataset.id.get_chunk_info(0)
    assert place < chunk.size
    data = bytearray(source.read_bytes())
    data[chunk.byte_offset + place] ^= 1
    source.with_name(name).write_bytes(data)
