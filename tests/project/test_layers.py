"""Each folder includes only from those above it, and only its own share of outside code."""

import graphlib
import re
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The folders of each parent, lowest first. The folders of any other parent only have no cycle.
ORDER = {
    "": "core cook fracture simulate io render controller selftest api cli".split(),
    "simulate": "compute schema geometry engine scene solvers systems world run".split(),
    "io": (
        "file text image hdf5 container asset mesh fracture robot scene actions recording "
        "playback export"
    ).split(),
}

ANYWHERE = tuple(f"{layer}/" for layer in ORDER[""])
STANDARD = r"[a-z_]+"
STANDARD_IO = r"iostream|fstream|filesystem|print"

# The first pattern that an outside header matches says which folders may include it.
OUTSIDE = {
    STANDARD_IO: ("io/", "render/", "controller/", "cli/"),
    STANDARD: ANYWHERE,
    r"fmt/.*": ANYWHERE,
    r"kiln/.*": ("simulate/", "io/", "api/", "cli/"),
    r"oneapi/tbb/.*|Random123/.*|xxhash\.h": ("core/",),
    r"[a-z]+intrin\.h": ("core/", "simulate/compute/"),
    r"libqhull_r/.*": ("cook/",),
    r"cuda.*|cub/.*": ("simulate/compute/",),
    r"CLI/.*": ("cli/parser.cpp",),
    r"sys/mman\.h": ("simulate/compute/", "io/"),
    r"nlohmann/.*": ("io/", "render/", "controller/", "cli/"),
    r"sys/.*|fcntl\.h|unistd\.h|glob\.h|poll\.h|spawn\.h": ("io/", "controller/", "cli/"),
    r"gif_lib\.h": ("render/",),
    r".*": ("io/",),
}


def includes():
    """Pairs of a source file and what it includes, with its quotes or angle brackets."""
    return [
        (path.relative_to(ROOT).as_posix(), include)
        for layer in ORDER[""]
        for path in sorted((ROOT / layer).rglob("*"))
        if path.suffix in (".h", ".cpp", ".cu", ".cuh")
        for include in re.findall(r'^\s*#\s*include\s*([<"].*?[>"])', path.read_text(), re.M)
    ]


def own_includes():
    return [(file, include[1:-1]) for file, include in includes() if include.startswith('"')]


def crossing(file, header):
    """The deepest folder that holds both, and the folder of each in it. "." is that folder."""
    a, b = file.split("/")[:-1] + ["."], header.split("/")[:-1] + ["."]
    depth = next((i for i, (x, y) in enumerate(zip(a, b)) if x != y), len(a) - 1)
    return "/".join(a[:depth]), a[depth], b[depth]


def is_allowed(file, include):
    header = include[1:-1]
    if include.startswith("<"):
        folders = next(where for pattern, where in OUTSIDE.items() if re.fullmatch(pattern, header))
        return file.startswith(folders)
    parent, user, used = crossing(file, header)
    if parent not in ORDER:
        return ".." not in header
    order = ORDER[parent]
    return user in order and used in order[: order.index(user)]


def find_cycle(pairs):
    needs = defaultdict(set)
    for file, header in pairs:
        parent, user, used = crossing(file, header)
        if user != used:
            needs[f"{parent}/{user}"].add(f"{parent}/{used}")
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def users_of(folder):
    """The files outside a folder that include from it."""
    return {f for f, header in own_includes() if header.startswith(folder) and folder not in f}


class Layers(unittest.TestCase):
    def test_the_rules_refuse_what_they_should(self):
        self.assertTrue(is_allowed("io/mesh/a.cpp", '"cook/mesh.h"'))
        self.assertTrue(is_allowed("simulate/systems/vehicle/a.h", '"simulate/engine/b.h"'))
        self.assertFalse(is_allowed("simulate/engine/b.h", '"simulate/systems/vehicle/a.h"'))
        self.assertFalse(is_allowed("simulate/a.h", '"simulate/engine/b.h"'))
        self.assertFalse(is_allowed("io/text/a.cpp", '"io/mesh/b.h"'))
        self.assertFalse(is_allowed("cook/a.cpp", '"io/file/file.h"'))
        self.assertFalse(is_allowed("cook/a.cpp", '"../io/file/file.h"'))
        self.assertFalse(is_allowed("cook/a.cpp", "<fstream>"))
        self.assertFalse(is_allowed("simulate/engine/a.h", "<cuda_runtime.h>"))
        self.assertFalse(is_allowed("cli/a.cpp", "<hdf5.h>"))
        self.assertTrue(find_cycle([("a/b/c/x.h", "a/b/d/y.h"), ("a/b/d/e/z.h", "a/b/c/w.h")]))
        self.assertTrue(find_cycle([("a/x.h", "a/b/y.h"), ("a/b/y.h", "a/z.h")]))

    def test_every_folder_has_its_place(self):
        for parent in ("simulate", "io"):
            found = {path.name for path in (ROOT / parent).iterdir()} - {"CMakeLists.txt"}
            self.assertEqual(found, set(ORDER[parent]))

    def test_every_include_is_allowed(self):
        self.assertGreater(len(includes()), 1000)
        self.assertEqual([entry for entry in includes() if not is_allowed(*entry)], [])

    def test_folders_have_no_cycle_at_any_depth(self):
        self.assertIsNone(find_cycle(own_includes()))

    def test_public_headers_need_only_each_other(self):
        texts = [path.read_text() for path in (ROOT / "include" / "kiln").iterdir()]
        found = re.findall(r"#include (.*)", "".join(texts))
        self.assertGreater(len(found), 20)
        for include in found:
            self.assertRegex(include, rf"^<(kiln/\w+\.h|{STANDARD})>$")


class Systems(unittest.TestCase):
    names = sorted(path.name for path in (ROOT / "simulate" / "systems").iterdir())

    def test_each_has_one_line_in_the_list_and_its_own_namespace(self):
        listed = (ROOT / "simulate" / "world" / "systems.inc").read_text()
        self.assertEqual(sorted(re.findall(r"^KILN_SYSTEM\((\w+)\)", listed, re.M)), self.names)
        for name in self.names:
            for path in (ROOT / "simulate" / "systems" / name).rglob("*.*"):
                if path.name != "wide_kernels.h":  # It instantiates templates of namespace kiln.
                    self.assertIn(f"namespace kiln::{name} {{", path.read_text(), path)

    def test_of_the_rest_of_simulate_only_the_immediate_mode_includes_one(self):
        users = [user for user in users_of("simulate/systems/") if user.startswith("simulate/")]
        self.assertEqual(users, ["simulate/world/immediate.cpp"])

    def test_those_that_nothing_builds_on_can_be_deleted(self):
        for name in ("character", "contact_report", "destruction", "liquid", "vehicle"):
            self.assertEqual(users_of(f"simulate/systems/{name}/"), set())
        users = {user.split("/")[2] for user in users_of("simulate/systems/deformable/")}
        self.assertEqual(users, {"elastic", "liquid"})

    def test_only_a_solver_sees_its_rows(self):
        rows = r"\b(w\.contact_rows|row_ends|articulated_rows|ContactRows|PointRows|RowEnds)\b"
        users = {file for file, _ in includes() if re.search(rows, (ROOT / file).read_text())}
        self.assertEqual({Path(user).parent.as_posix() for user in users}, {"simulate/solvers/tgs"})

    def test_pictures_and_exports_know_no_system_and_build_no_model(self):
        model = r"\b(build_model|sample_episode|Model|Params|ScenePlan|Planner|EpisodeDraft"
        model += r"|Arrays)\b"
        users = [p for f in ("render", "io/playback", "io/export") for p in ROOT.glob(f"{f}/*.*")]
        providers = list(ROOT.glob("simulate/**/*visuals.*"))
        self.assertGreater(min(len(users), len(providers)), 10)
        for path in users:
            self.assertNotIn("simulate/systems/", path.read_text(), path)
        for path in users + providers:
            self.assertNotRegex(path.read_text(), model, path)
