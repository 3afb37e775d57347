"""kiln init writes examples that run where they land, and replaces nothing."""

import os
import pty
import re

from harness import ROOT, KilnTest

CONFIGS = ROOT / "configs"


class Init(KilnTest):
    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def test_every_example_is_listed_and_brings_what_it_needs(self):
        paths = set(CONFIGS.rglob("*.yaml")) - set(CONFIGS.glob("bench/*"))
        scenes = {path.stem: path for path in paths}
        listed = re.findall(r"^  (\w+) +[A-Z]", self.kiln("init", "--list").stdout.decode(), re.M)
        self.assertEqual(listed, sorted(scenes))
        for name, source in scenes.items():
            with self.subTest(name):
                scene, *others = self.report("init", name, "-o", f"{name}/")["files"]
                self.assertEqual((self.folder / scene).read_bytes(), source.read_bytes())
                more = ["--set", "steps=1", "--set", "episodes=1", "--set", "expect=null"]
                if name == "cartpole":
                    more += ["--controller", f"python3 {others[0]}"]
                self.kiln("simulate", scene, *more, "-o", "run.h5")

    def test_the_commands_that_it_prints_name_the_file_that_it_wrote(self):
        told = self.kiln("init", "-o", "my scenes/it's.yaml").stderr
        self.assertIn("  cd 'my scenes'\n  kiln simulate 'it'\\''s.yaml' -o run.h5\n", told)

    def test_a_pipe_gets_the_scene_and_a_terminal_a_file(self):
        scene = self.kiln("init", "sensors").stdout
        self.assertEqual(list(self.files()), [self.folder / "control" / "route.csv"])
        self.kiln("simulate", "-o", "run.h5", stdin=scene)

        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        self.kiln("init", stdout=ends[1])
        self.assertEqual(self.report("simulate", "starter.yaml", "-o", "run.h5")["steps"], 180)

    def test_the_same_files_may_be_there_already(self):
        self.kiln("init", "shatter", "-o", ".")
        self.assertIn("arch.obj: already there", self.kiln("init", "jelly", "-o", ".").stderr)
        self.assertIn("jelly.yaml: already there", self.kiln("init", "jelly", "-o", ".").stderr)

    def test_nothing_is_written_when_anything_is_in_the_way(self):
        self.write("a/table.yaml", "mine")
        self.write("b/meshes/table.obj", "")
        self.write("c/meshes", "a file")
        self.write("d/meshes/table.obj/inside", "a folder")
        (self.folder / "e").mkdir()
        (self.folder / "e/table.yaml").symlink_to("nowhere")
        before = self.files()
        for folder in "abcde":
            self.refused("init", "table", "-o", folder, saying="nothing was written")
        self.refused("init", "-o", "a/table.yaml", saying="a/table.yaml: error: this exists")
        self.refused("init", "cartpole", "-o", "cartpole.py", saying="needs this name")
        self.refused("init", "--list", "-o", "a/table.yaml", saying="writes no file")
        self.refused("init", "tabel", saying="one of bond_stress, ")
        self.assertEqual(self.files(), before)
