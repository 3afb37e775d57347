"""HDF5 files whose checksums hold, or which have none, and whose content is wrong."""

import shutil

import h5py
from harness import SAMPLE_ASSET, SAMPLE_RECORDING, KilnTest

PUSHED = """\
steps: 2
bodies: {a: {shape: {type: box, size: 1}}}
actions: {push: {input: bodies.a.force.x, file: a.h5}}
"""


class DamagedHdf5(KilnTest):
    def edit(self, sample, path, index, value):
        shutil.copy(sample, self.folder / "a.h5")
        with h5py.File(self.folder / "a.h5", "r+") as file:
            file[path][index] = value

    def test_damage_that_crashes_the_library(self):
        path = self.folder / "a.h5"
        with h5py.File(path, "w", libver="earliest") as file:
            file["push"] = [1.0, 2.0]
            file.attrs["format"] = "other"
        self.write("a.yaml", PUSHED)
        self.kiln("simulate", "a.yaml", "-o", "run.h5")

        # The attribute names its text by a length, a heap's address, and a number in that heap.
        data = bytearray(path.read_bytes())
        name = (5).to_bytes(4, "little") + data.index(b"GCOL").to_bytes(8, "little")
        data[data.index(name) + len(name) + 1] = 255
        path.write_bytes(data)
        self.refused("simulate", "a.yaml", "-o", "run.h5", saying="damaged")
        self.refused("inspect", "a.h5", saying="damaged")

    def test_damage_to_the_text_of_attributes_in_a_file_of_kilns(self):
        # The heap that holds such text has no checksum. Its first object's size is at byte 24.
        whole = SAMPLE_ASSET.read_bytes()
        for offset in [8, 16, 24, 25, 26, 31, 56, 57]:
            with self.subTest(offset):
                data = bytearray(whole)
                data[data.index(b"GCOL") + offset] ^= 0x40
                self.write("a.h5", bytes(data))
                self.kiln("inspect", "a.h5", "--verify", code=1)
                if offset != 8:
                    self.refused("export", "a.h5", "-o", "a.obj", saying="a.h5: error")

    def test_a_copy_in_the_older_format_is_read(self):
        for original in [SAMPLE_ASSET, SAMPLE_RECORDING]:
            with h5py.File(original) as source, h5py.File(self.folder / "a.h5", "w") as copy:
                copy.attrs.update(source.attrs)
                for name in source:
                    source.copy(name, copy)
            self.assertEqual(self.report("inspect", "a.h5"), self.report("inspect", original))

    def test_impossible_steps(self):
        for path in ["episodes/steps", "frames/step"]:
            self.edit(SAMPLE_RECORDING, path, 0, 2**63 - 1)
            self.refused("inspect", "a.h5", saying=f"/{path} has the impossible step")
