"""What must hold for any fractured asset, checked from its file."""

import h5py
import numpy as np
from harness import KilnTest

SIDES = [(1, 3, 4, 2), (5, 6, 8, 7), (1, 2, 6, 5), (3, 7, 8, 4), (1, 5, 7, 3), (2, 4, 8, 6)]


def boxes_obj(boxes):
    """Each box is its low and its high corner."""
    text = ""
    for number, box in enumerate(boxes):
        for i in range(8):
            text += f"v {box[i & 1][0]} {box[i >> 1 & 1][1]} {box[i >> 2][2]}\n"
        for side in SIDES:
            text += f"f {' '.join(str(8 * number + corner) for corner in side)}\n"
    return text


def volumes_of(vertices, triangles, offset):
    corners = vertices.astype(float)[triangles] - vertices.mean(axis=0)
    return np.add.reduceat(np.linalg.det(corners), offset[:-1].astype(int)) / 6


def bonded_groups(leaves, bonds):
    group = {leaf: {leaf} for leaf in leaves}
    for a, b in bonds:
        if group[a] is not group[b]:
            joined = group[a] | group[b]
            group.update(dict.fromkeys(joined, joined))
    return len({id(members) for members in group.values()})


class FractureCase(KilnTest):
    def check_asset(self, name, parts=1):
        """Chunks are closed as stored, add up to the mesh, and are bonded where it is connected."""
        with h5py.File(self.folder / name) as file:
            vertices = file["chunks/mesh/vertices"][:]
            triangles = file["chunks/mesh/triangles"][:].astype(np.int64)
            stored = volumes_of(vertices, triangles, file["chunks/mesh/offset"][:])
            volume = file["chunks/volume"][:]
            parent = file["chunks/parent"][:]
            support = file["chunks/support"][:].astype(int)
            has_hulls = np.diff(file["chunks/hull_offset"][:]) > 0
            bonds = file["bonds/chunks"][:]
            self.assertTrue((file["bonds/area"][:] > 0).all())
            self.assertLessEqual(np.diff(file["chunks/hulls/offset"][:]).max(), 32)

        leaves = np.setdiff1d(np.arange(len(parent)), parent)
        supports_above = support.copy()
        for chunk in range(1, len(parent)):
            supports_above[chunk] += supports_above[parent[chunk]]
        self.assertTrue((supports_above[leaves] == 1).all())
        self.assertTrue((has_hulls == supports_above).all())

        starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
        edges = np.sort(starts * len(vertices) + ends)
        self.assertTrue((np.diff(edges) > 0).all(), "an edge has more than two triangles")
        self.assertTrue((edges == np.sort(ends * len(vertices) + starts)).all(), "a chunk is open")
        self.assertTrue((volume > 0).all())
        self.assertAlmostEqual(volume[leaves].sum() / stored[0], 1, delta=1e-5)
        self.assertAlmostEqual(stored[leaves].sum() / stored[0], 1, delta=1e-5)
        self.assertLessEqual(bonded_groups(np.flatnonzero(support), bonds), parts)
