"""Events between distant frames pass through a few steps at a time, and none is lost."""

import resource

import h5py
import numpy as np
from harness import KilnTest
from run_scenes import DROP, edited, flip_last_bit

# The ball bounces, so there are stretches with no contact, and it crosses a trigger.
SCENE = DROP.replace("[1, 0, 0]}", "[1, 0, 0], material: {restitution: 0.8}}") + """\
  gate: {type: static, trigger: true, shape: {type: box, size: [0.2, 1, 4]}, position: [1, 0, 0]}
"""
RUN = ("simulate", "drop.yaml", "--set", "steps=200")
EVENTS = ("contacts/step", "contacts/bodies", "contacts/impulse", "triggers/step")


class LongStrideTest(KilnTest):
    def setUp(self):
        super().setUp()
        self.write("drop.yaml", SCENE)

    def bytes_of(self, name):
        return (self.folder / name).read_bytes()

    def record(self, every, name, *options):
        return self.report(*RUN, "--set", f"record.every={every}", "-o", name, *options)

    def test_every_stride_holds_the_same_events(self):
        self.record(1, "all.h5")
        whole = self.enterContext(h5py.File(self.folder / "all.h5"))
        for every in (0, 17, 48):
            self.record(every, "few.h5")
            with h5py.File(self.folder / "few.h5") as few:
                for path in EVENTS:
                    self.assertGreater(len(few[path]), 0)
                    np.testing.assert_array_equal(few[path], whole[path])
                frame_of = np.repeat(few["frames/step"], np.diff(few["contacts/offset"]))
                ahead = frame_of - few["contacts/step"]
                self.assertTrue(0 <= ahead.min() and ahead.max() < (every or 200))
            self.kiln("inspect", "few.h5", "--verify")
            for step in (0, 25, 175):
                self.kiln("replay", "few.h5", "--from", step)
            self.assertTrue(self.kiln("merge", "few.h5").stdout == self.bytes_of("few.h5"))
            self.kiln("replay", "few.h5", "--from", 75, "-o", "end.h5", "--set", "record.every=0")
            self.kiln("inspect", "end.h5", "--verify")

    def test_a_changed_contact_is_named_by_its_own_step(self):
        self.record(0, "run.h5")
        with edited(self.folder / "run.h5", "bit.h5") as run:
            flip_last_bit(run["contacts/impulse"], (9, 2))
            step = run["contacts/step"][9]
        for command in (("replay",), ("diff", "run.h5")):
            first = self.report(*command, "bit.h5", code=1)["first_difference"]
            self.assertEqual((first["step"], first["channel"]), (step, "contacts/impulse"))
        self.kiln("inspect", "bit.h5", "--verify", code=1)
        for path, index, value in (("contacts/step", 9, -(2**62)), ("frames/step", 1, 2**62)):
            with edited(self.folder / "run.h5", "wild.h5") as run:
                run[path][index] = value
            self.kiln("replay", "wild.h5", code=1)
            self.kiln("diff", "run.h5", "wild.h5", code=1)
            self.kiln("inspect", "wild.h5", "--verify", code=1)

    def test_contacts_that_only_one_run_has_are_found(self):
        floating = ("--set", "gravity=[0, 0, 0]", "--set", "record.channels=[contacts/impulse]")
        self.record(0, "none.h5", *floating)
        self.record(0, "some.h5", *floating, "--set", "bodies.crate.velocity.z=-1")
        for pair, a in ((("none.h5", "some.h5"), "absent"), (("some.h5", "none.h5"), "present")):
            first = self.report("diff", *pair, code=1)["first_difference"]
            self.assertEqual(first["a"], a)
            self.assertLess(first["step"], 16)

    def test_a_run_resumes_between_two_frames(self):
        long = ("--set", "steps=6000", "--set", "solver.sleep=false", "--set", "episodes=1")
        long += ("--set", "record.checkpoint_every=1500")
        self.record(0, "whole.h5", *long)
        limit = (900_000, 900_000)
        self.kiln(
            *RUN, *long, "--set", "record.every=0", "-o", "run.h5", code=4,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        )
        self.assertEqual(self.record(0, "run.h5", *long, "--resume")["resumed"]["checkpoints"], 1)
        self.assertTrue(self.bytes_of("run.h5") == self.bytes_of("whole.h5"))
