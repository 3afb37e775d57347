"""What is past a limit of docs/limits.md is refused, in 2 GB of address space."""

import resource
import shutil

import h5py
import numpy
from harness import KILN, SAMPLE_ASSET, KilnTest

# AddressSanitizer reserves terabytes.
IS_SANITIZED = b"__asan_init" in KILN.read_bytes()
BOX = "shape: {type: box, size: 1}"
PUSHED = "steps: 1\nbodies: {a: {%s}}\nactions: {push: {input: bodies.a.force.x, file: a}}" % BOX


def cap_memory():
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))


class Limits(KilnTest):
    def refused_in_cap(self, *arguments, saying, **more):
        more.update(preexec_fn=cap_memory, timeout=120)
        self.refused(*arguments, "--threads", 1, saying=saying, **more)

    def refused_scene(self, scene, saying):
        self.refused_in_cap("simulate", self.write("a.yaml", scene), "-o", "a.h5", saying=saying)

    def write_zeros(self, name, size):
        with open(self.folder / name, "wb") as file:
            file.truncate(size)

    def test_sizes(self):
        self.write_zeros("huge", 3 << 30)
        self.refused_in_cap("simulate", "huge", "-o", "a.h5", saying="limit of 33554432 bytes")
        self.refused_in_cap("simulate", "-o", "a.h5", stdin=b"#" * (33 << 20), saying="limit of")
        self.refused_scene("steps: 1\nassets: {a: {file: huge}}", "limit of 1073741824 bytes")
        self.refused_scene("steps: 1\nrobots: {a: {urdf: huge}}", "limit of 8388608 bytes")
        self.write_zeros("a", 257 << 20)
        self.refused_scene(PUSHED, "256 MiB")
        self.write("a", "1\n" * 10_000_001)
        self.refused_scene(PUSHED, "10000000 lines")
        self.write("a", "1," * 100_001)
        self.refused_scene(PUSHED, "100000 cells")

    def test_yaml(self):
        bomb = "x-0: &a0 [1]\n" + "".join(
            "x-%d: &a%d [%s]\n" % (i + 1, i + 1, "*a%d, " % i * 9) for i in range(30)
        )
        for scene, saying in [
            ("a:\n" + "- 1\n" * 4_000_001, "a.yaml: error: the file holds more than 4000000"),
            ("a: 1\nb: " + "[" * 3_000_000, "a.yaml:2: error: nested more than 64"),
            ("- " * 100, "nested more than 64"),
            (bomb, "once its aliases are expanded"),
        ]:
            self.refused_scene(scene, saying)

    def test_counts(self):
        lattice = "{count: [1e6, 1e6, 1e6], step: [2, 2, 2]}"
        grid = "cloths: {a: {grid: {size: [1, 1], vertices: [%d, 1000]}, repeat: %s}}"
        for keys, saying in [
            ("episodes: 1e10", "from 1 to 2000000000"),
            ("dt: 1e-9", "too many steps"),
            ("bodies: {a: {%s, repeat: %s}}" % (BOX, lattice), "2000000 copies"),
            (grid % (100000, "{count: 1}"), "2000000 vertices"),
            (grid % (1000, "{count: 3, step: [2, 0, 0]}"), "2000000 vertices"),
            ("soft_bodies: {a: {%s, resolution: 1e-3}}" % BOX, "more than 2000000"),
            ("particles: {a: {%s, spacing: 1e-3}}" % BOX, "1e+09 particles"),
            ("assets: {a: {%s, fracture: {chunks: [1e3, 1e4]}}}" % BOX, "the limit is 1000000"),
        ]:
            with self.subTest(keys):
                self.refused_scene("duration: 10\n" + keys, saying)

    def test_urdf(self):
        for inside, saying in [
            ("<a>" * 200, "nested about 100 deep"),
            ("<a %s/>" % " ".join("a%d='<'" % i for i in range(101)), "more than 100 attributes"),
            ("".join("<link name='%d'/>" % i for i in range(1001)), "more than 1000 links"),
        ]:
            self.write("a.urdf", "<robot><!-- it's <a '' --> %s</robot>" % inside)
            self.refused_scene("steps: 1\nrobots: {a: {urdf: a.urdf}}", saying)

    def test_gltf_nesting(self):
        self.write("a.gltf", '{"asset": %s}' % ("[" * 100_000 + "]" * 100_000))
        self.refused("cook", "a.gltf", "-o", "a.h5", saying="nested more than 100 deep")

    def edited(self, sample, path, **dataset):
        shutil.copy(sample, self.folder / "a.h5")
        file = h5py.File(self.folder / "a.h5", "r+")
        del file[path]
        file.create_dataset(path, **dataset)
        return file

    def test_what_a_dataset_claims(self):
        self.write("outside", bytes(96))
        for dataset, saying in [
            ({"shape": (10**9, 3)}, "holds less data than its shape says"),
            ({"shape": (0, 1 << 40, 1 << 40)}, "impossible shape"),
            ({"shape": (8, 3), "external": [("outside", 0, 96)]}, "in another file"),
            ({"shape": (8, 3), "maxshape": (None, 3), "chunks": (10**8, 3)}, "more than 1 GiB"),
        ]:
            with self.subTest(saying):
                self.edited(SAMPLE_ASSET, "mesh/vertices", dtype="f4", **dataset).close()
                self.refused_in_cap("inspect", "a.h5", saying=saying)

    def test_a_small_file_that_unpacks_to_gigabytes(self):
        rows = 1 << 20
        packed = {"dtype": "i1", "chunks": (rows, 3), "compression": "gzip"}
        with self.edited(SAMPLE_ASSET, "mesh/vertices", shape=(200 * rows, 3), **packed) as file:
            vertices = file["mesh/vertices"]
            vertices[:rows] = numpy.zeros((rows, 3), "i1")
            chunk = vertices.id.read_direct_chunk((0, 0))[1]
            for index in range(1, 200):
                vertices.id.write_direct_chunk((index * rows, 0), chunk)
        self.refused_in_cap("inspect", "a.h5", saying="more than 1 GiB")
