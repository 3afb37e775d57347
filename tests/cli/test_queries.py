"""A scene's `queries:`, against geometry worked out by hand."""

import h5py
import numpy as np

from harness import KilnTest

SCENE = """
steps: 30
gravity: [0, 0, 0]
bodies:
  ground: {type: static, shape: plane}
  crate: {shape: {type: box, size: 1}, position: [0, 0, 1], group: 2}
  drone: {shape: {type: sphere, radius: 0.2}, position: [0, 0, 3], velocity: [2, 0, 0]}
queries:
  down: {type: raycast, body: drone, direction: [0, 0, -2], distance: 10}
  floor: {type: sweep, position: [0, 0, 2], direction: [0, 0, -1], distance: 10, mask: 1,
          shape: {type: capsule, radius: 0.1, length: 0.4}}
  zone: {type: overlap, position: [1.5, 0, 3], shape: {type: box, size: 0.8}}
"""


class Queries(KilnTest):
    def test_each_frame_has_the_answers(self):
        self.kiln("simulate", self.write("scene.yaml", SCENE), "-o", "run.h5")
        with h5py.File(self.folder / "run.h5") as run:
            self.assertEqual(list(run["queries/name"].asstr()), ["down", "floor", "zone"])
            self.assertEqual(run["queries/body"][[0, -1]].tolist(), [[1, 0, -1], [0, 0, 2]])
            distances = run["queries/distance"][[0, -1]]
            np.testing.assert_allclose(distances, [[1.5, 1.7, 0], [3, 1.7, -0.1]], atol=1e-4)
        self.kiln("replay", "run.h5", "--backend", "check")

    def test_what_cannot_be_asked_is_refused(self):
        self.write("scene.yaml", SCENE)
        for change, cause in {
            "zone.shape=plane": "is not convex",
            "down.direction=[0,0,0]": "direction is zero",
            "down.body=dron": "did you mean 'drone'",
        }.items():
            self.refused("simulate", "scene.yaml", "--set", f"queries.{change}", saying=cause)
