"""Reads a recording as batches of equal-sized arrays, for training.

    python3 examples/padded_batches.py dataset.h5
"""

import sys
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

CHANNELS = ("position", "orientation", "velocity", "angular_velocity")


def padded_batches(path: str, size: int) -> Iterator[dict[str, Any]]:
    """Yields `state` [episode, frame, body, 13], and a `mask` that is False on its padding."""
    with h5py.File(path) as run:
        if not run.attrs["complete"]:
            raise ValueError(f"{path} is an unfinished run")
        bodies, offset = run["bodies"], run["episodes/offset"][:]
        valid = np.flatnonzero(run["episodes/status"].asstr()[:] != "invalid")
        for first in range(0, len(valid), size):
            rows = valid[first : first + size]
            lengths = offset[rows + 1] - offset[rows]
            mask = np.zeros((len(rows), lengths.max(), len(bodies["name"])), bool)
            state = np.zeros((*mask.shape, 13), np.float32)
            for slot, (row, length) in enumerate(zip(rows, lengths)):
                frames = slice(offset[row], offset[row + 1])
                mask[slot, :length] = bodies["alive"][frames]
                state[slot, :length] = np.concatenate([bodies[c][frames] for c in CHANNELS], -1)
            state[~mask] = 0
            episode, mass = run["episodes/episode"][rows], bodies["mass"][rows]
            yield {"episode": episode, "mass": mass, "state": state, "mask": mask}


if __name__ == "__main__":
    for batch in padded_batches(sys.argv[1], 32):
        print({name: array.shape for name, array in batch.items()})
