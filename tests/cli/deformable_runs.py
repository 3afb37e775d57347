"""A test case that runs scenes with deformables, and measures taken from their recordings."""

import json

import numpy as np
from harness import KilnTest
from recordings import datasets_of, of_body

NO_GRAVITY = [0, 0, 0]
ENDS_ONLY = {"every": 0}


def box(*size):
    return {"type": "box", "size": list(size)}


def ball(radius):
    return {"type": "sphere", "radius": radius}


def grid(size, vertices, **more):
    """One number stands for both sides."""
    size, vertices = np.broadcast_to(size, 2).tolist(), np.broadcast_to(vertices, 2).tolist()
    return {"size": size, "vertices": vertices, **more}


def tank(low_x, high_x, width, friction=0.6):
    """A floor and four endless walls. It is centred on y = 0."""
    walls = {
        "floor": ([0, 0, 0], [0, 0, 0]),
        "back": ([low_x, 0, 0], [0, "90 deg", 0]),
        "front": ([high_x, 0, 0], [0, "-90 deg", 0]),
        "right": ([0, -width / 2, 0], ["-90 deg", 0, 0]),
        "left": ([0, width / 2, 0], ["90 deg", 0, 0]),
    }
    return {
        name: {
            "type": "static",
            "shape": "plane",
            "position": position,
            "euler": euler,
            "material": {"friction": friction if name == "floor" else 0},
        }
        for name, (position, euler) in walls.items()
    }


class DeformableTest(KilnTest):
    def scene(self, **scene):
        return self.write("scene.yaml", json.dumps(scene))

    def run_scene(self, *options, **scene):
        """Returns every dataset by its path, and the report under "report"."""
        path = self.scene(**scene)
        report = self.report("simulate", path, "-o", "run.h5", "--threads", 1, *options)
        return {"report": report, **datasets_of(self.folder / "run.h5", float)}

    def assert_close(self, value, expected, share):
        """Prints the error, so that a verbose run gives the figures of the docs."""
        print(f"{self.id()}: {value:.6g} against {expected:.6g}, {value / expected - 1:+.2%}")
        self.assertAlmostEqual(value, expected, delta=share * abs(expected))


def centre(run, group):
    mass = run[f"{group}/mass"][0]
    return mass @ run[f"{group}/position"] / mass.sum()


def momentum(run, group):
    if group in run["bodies/name"]:
        return of_body(run, "mass", group)[0] * of_body(run, "velocity", group)
    return run[f"{group}/mass"][0] @ run[f"{group}/velocity"]


def cell_volumes(run, group):
    corners = run[f"{group}/position"][:, run[f"{group}/cells"].astype(int)]
    return np.linalg.det(corners[:, :, 1:] - corners[:, :, :1]) / 6


def count_crossings(run, groups, frame=-1):
    """How many edges pass through a triangle that they share no vertex with.

    It takes the signs of volumes in double precision, and shares no code with kiln.
    """
    vertices, triangles = np.empty((0, 3)), np.empty((0, 3), int)
    for group in groups:
        own = run.get(f"{group}/surface", run[f"{group}/position"])[frame]
        triangles = np.vstack([triangles, run[f"{group}/triangles"].astype(int) + len(vertices)])
        vertices = np.vstack([vertices, own])
    edges = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    corners, ends = vertices[triangles], vertices[edges]
    low, high = corners.min(1), corners.max(1)

    def volume(a, b, c, d):
        return np.einsum("ij,ij->i", np.cross(b - a, c - a), d - a)

    count = 0
    order = np.argsort(ends[:, 0, np.ptp(vertices, axis=0).argmax()])
    for some in np.array_split(order, len(edges) // 200 + 1):
        least, most = ends[some].min(1), ends[some].max(1)
        near = np.flatnonzero(((low <= most.max(0)) & (high >= least.min(0))).all(1))
        meets = (low[near] <= most[:, None]) & (high[near] >= least[:, None])
        edge, triangle = np.nonzero(meets.all(2))
        edge, triangle = some[edge], near[triangle]
        apart = (edges[edge][:, :, None] != triangles[triangle][:, None]).all((1, 2))
        (p, q), (a, b, c) = ends[edge[apart]].swapaxes(0, 1), corners[triangle[apart]].swapaxes(
            0, 1
        )
        sides = np.array([volume(p, q, a, b), volume(p, q, b, c), volume(p, q, c, a)])
        within = (sides > 1e-18).all(0) | (sides < -1e-18).all(0)
        count += int((within & (volume(a, b, c, p) * volume(a, b, c, q) < 0)).sum())
    return count
