"""One episode's bad draw or bad action makes that episode invalid, and no other."""

import h5py
import numpy as np
from controlled_runs import CONTROLLED, PUSHED, answering
from harness import KilnTest
from mesh_samples import CASES
from recordings import datasets_of

# A first box near the middle leaves the second no room.
CROWDED = """
steps: 4
episodes: 24
bodies:
  box: {shape: {type: box, size: 1}, scatter: {count: 2, min: [0, 0, 0], max: [1.6, 0, 0]}}
"""
CROSSED_LIMITS = """
steps: 4
episodes: 24
bodies: {bob: {shape: {type: sphere, radius: 0.1}, position: [1, 0, 0]}}
joints:
  pivot: {type: hinge, bodies: [world, bob], axis: [0, 1, 0], limits: [{uniform: [-1, 1]}, 0.5]}
"""


class InvalidEpisodesTest(KilnTest):
    def run_whole(self, scene, *more):
        """Checks that the recording is as good as any other, and returns its datasets."""
        self.write("a.yaml", scene)
        run = ("simulate", "a.yaml", *more, "--force")
        self.kiln(*run, "-o", "a.h5", code=3)
        for shard in ("0/2", "1/2"):
            self.kiln(*run, "--max-invalid", 99, "--envs", 1, "--shard", shard, "-o", "s{shard}.h5")
        merged = self.kiln("merge", "s0.h5", "s1.h5").stdout
        self.assertTrue(merged == (self.folder / "a.h5").read_bytes())
        self.kiln("replay", "a.h5", "s1.h5")
        self.kiln("inspect", "a.h5", "--verify")
        data = datasets_of(self.folder / "a.h5")
        episode = ("--episode", data["episodes/status"].index("invalid"))
        self.kiln("render", "a.h5", *episode, "--size", "32x32", "-o", "a.png")
        self.kiln("export", "a.h5", *episode, "-o", "a.glb")
        self.assertTrue(np.isfinite(data["bodies/position"]).all())
        return data

    def test_a_scatter_that_finds_no_room(self):
        firsts = set()
        for seed in (0, 12):
            data = self.run_whole(CROWDED, "--seed", seed)
            invalid = np.array(data["episodes/status"]) == "invalid"
            firsts.add(invalid[0])
            self.assertTrue(0 < invalid.sum() < 24)
            np.testing.assert_array_equal(data["episodes/steps"], np.where(invalid, 0, 4))
            for episode in np.flatnonzero(invalid):
                self.assertRegex(data["episodes/reason"][episode], f"episode {episode},.*'box/1'")
        self.assertEqual(firsts, {False, True})

    def test_a_file_among_many_that_is_too_large_to_scatter(self):
        for name, size in (("large", 2), ("small", 0.1)):
            self.kiln("cook", CASES / "cube.obj", "--fit", size, "-o", f"{name}.h5")
        scene = CROWDED.replace("shape: {type: box, size: 1}", "asset: any")
        self.run_whole(scene + "assets: {any: {files: '*l*.h5'}}\n")

    def test_a_scatter_that_never_has_room_is_refused_at_once(self):
        self.write("a.yaml", CROWDED.replace("1.6", "0.9"))
        self.refused("simulate", "a.yaml", saying="a.yaml:5:")

    def test_any_other_draws_that_contradict_each_other(self):
        data = self.run_whole(CROSSED_LIMITS)
        (lower,) = (rows for path, rows in data.items() if path.startswith("episodes/samples/"))
        np.testing.assert_array_equal(np.array(data["episodes/status"]) == "invalid", lower > 0.5)

    def assert_only_episode_2_ends_at_step_4(self, data):
        self.assertEqual(data["episodes/status"], ["truncated"] * 2 + ["invalid", "truncated"])
        self.assertEqual(list(data["episodes/steps"]), [12, 12, 4, 12])
        self.assertIn("not finite at step 4", data["episodes/reason"][2])
        self.assertTrue(np.isfinite(data["actions/push"]).all())

    def test_a_controllers_answer_that_is_not_finite(self):
        elsewhere = " if (q['episode'], q['step']) == (2, 4) else {'actions': {'push': 1}}"
        for bad in (
            "{'actions': {'push': float('nan')}}",
            "{'actions': {'push': [-float('inf')]}}",
            "{'actions': {'push': 1e39}}",
            "{'actions': {'push': None}}",
            "{'actions': {'push': 1}, 'reward': float('nan')}",
        ):
            with self.subTest(bad):
                data = self.run_whole(CONTROLLED, *answering(bad + elsewhere))
                self.assert_only_episode_2_ends_at_step_4(data)
                self.assertTrue(np.isfinite(data["control/return"]).all())

    def test_a_nan_in_one_episodes_rows(self):
        rows = np.ones((4, 6, 1))
        rows[2, 2] = np.nan
        with h5py.File(self.folder / "push.h5", "w") as file:
            file["push"] = rows
        lines = [f"{episode},{row[0]}\n" for episode in range(4) for row in rows[episode]]
        self.write("push.csv", "episode,push\n" + "".join(lines))
        for name in ("push.h5", "push.csv"):
            self.assert_only_episode_2_ends_at_step_4(self.run_whole(PUSHED % name))
