"""Each folder includes only from the layers above it, and only its own share of outside code."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["core", "cook", "fracture", "simulate", "io", "api", "cli"]

ANYWHERE = tuple(f"{layer}/" for layer in LAYERS)
STANDARD = r"[a-z_]+"
STANDARD_IO = r"iostream|fstream|filesystem|print"

# The first pattern that an outside header matches says which folders may include it.
OUTSIDE = {
    STANDARD_IO: ("io/", "cli/"),
    STANDARD: ANYWHERE,
    r"fmt/.*": ANYWHERE,
    r"kiln/.*": ("simulate/", "io/", "api/", "cli/"),
    r"oneapi/tbb/.*|Random123/.*|xxhash\.h": ("core/",),
    r"[a-z]+intrin\.h": ("core/", "simulate/backend/"),
    r"libqhull_r/.*": ("cook/",),
    r"cuda.*|cub/.*": ("simulate/backend/",),
    r"CLI/.*": ("cli/parser.cpp",),
    r"sys/mman\.h": ("simulate/backend/", "io/"),
    r"nlohmann/.*|sys/.*|fcntl\.h|unistd\.h": ("io/", "cli/"),
    r".*": ("io/",),
}


def is_allowed(file, include):
    """`include` has its quotes or angle brackets."""
    header = include[1:-1]
    if include.startswith('"'):
        return header.split("/")[0] in LAYERS[: LAYERS.index(file.split("/")[0]) + 1]
    folders = next(where for pattern, where in OUTSIDE.items() if re.fullmatch(pattern, header))
    return file.startswith(folders)


class Layers(unittest.TestCase):
    def test_the_rule_refuses_what_it_should(self):
        self.assertTrue(is_allowed("io/a.cpp", '"cook/mesh.h"'))
        self.assertFalse(is_allowed("cook/a.cpp", '"io/file.h"'))
        self.assertFalse(is_allowed("cook/a.cpp", '"../io/file.h"'))
        self.assertFalse(is_allowed("cook/a.cpp", "<fstream>"))
        self.assertFalse(is_allowed("simulate/rigid/a.h", "<cuda_runtime.h>"))
        self.assertFalse(is_allowed("cli/a.cpp", "<hdf5.h>"))

    def test_public_headers_need_only_each_other(self):
        texts = [path.read_text() for path in (ROOT / "include" / "kiln").iterdir()]
        includes = re.findall(r"#include (.*)", "".join(texts))
        self.assertGreater(len(includes), 20)
        for include in includes:
            self.assertRegex(include, rf"^<(kiln/\w+\.h|{STANDARD})>$")

    def test_pictures_and_exports_know_no_system_and_build_no_model(self):
        systems = "articulation|character|vehicle|destruction|deformable|particles|plugin|rigid"
        model = r"\b(build_model|draw_episode|Model|Params|ScenePlan|Planner|EpisodeDraft|Arrays)\b"
        users = [*ROOT.glob("io/render/*"), *ROOT.glob("io/export/*")]
        providers = list(ROOT.glob("simulate/**/visuals.*"))
        self.assertGreater(min(len(users), len(providers)), 10)
        for path in users:
            self.assertNotRegex(path.read_text(), f"simulate/({systems})/", path)
        for path in users + providers:
            self.assertNotRegex(path.read_text(), model, path)

    def test_every_include_is_allowed(self):
        includes = [
            (path.relative_to(ROOT).as_posix(), include)
            for layer in LAYERS
            for path in sorted((ROOT / layer).rglob("*"))
            if path.suffix in (".h", ".cpp", ".cu", ".cuh")
            for include in re.findall(r'^\s*#\s*include\s*([<"].*?[>"])', path.read_text(), re.M)
        ]
        self.assertGreater(len(includes), 100)
        self.assertEqual([entry for entry in includes if not is_allowed(*entry)], [])
