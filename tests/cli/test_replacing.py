"""No output replaces an input, another output, or a file that the user did not mean."""

import base64
import json
import os
import shutil
import subprocess

import h5py
import mesh_samples as samples
from controlled_runs import PUSHED
from harness import KILN, SAMPLE_RECORDING, KilnTest
from mesh_samples import CASES
from run_scenes import DROP

URDF = """<robot name="r"><link name="base"><collision><geometry>
<mesh filename="cube.obj"/></geometry></collision></link></robot>"""

READER = """
steps: 2
assets:
  one: {file: one.h5}
  many: {files: "set/*.h5"}
  cut: {file: one.h5, fracture: {sites_file: sites.txt}}
robots: {r: {urdf: r.urdf, position: [5, 0, 0]}}
bodies: {a: {asset: one}}
actions: {push: {input: bodies.a.force.x, file: push.csv}}
"""


class ReplacingTest(KilnTest):
    def setUp(self):
        super().setUp()
        shutil.copy(CASES / "cube.obj", self.folder)
        self.write("drop.yaml", DROP)

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def spares(self, command, saying="would replace"):
        """The command is refused, and changes no file."""
        before = self.files()
        with self.subTest(command):
            self.refused(*command.split(), saying=saying)
            self.assertTrue(self.files() == before)

    def run_all(self, *commands):
        for command in commands:
            self.kiln(*command.split())

    def write_textured(self, name, colour):
        self.write(f"{name}/cube.obj", samples.textured_obj())
        self.write(f"{name}/my cube.mtl", "newmtl wood\nmap_Kd oak.png\n")
        self.write(f"{name}/oak.png", samples.png(colour))
        self.kiln("cook", f"{name}/cube.obj", "-o", f"{name}.h5")


class Inputs(ReplacingTest):
    def test_nothing_that_a_scene_reads_is_replaced_even_by_force(self):
        self.write("scene.yaml", READER)
        self.write("r.urdf", URDF)
        self.write("push.csv", "1\n2\n")
        self.write("sites.txt", "0.2 0.2 0.2\n0.8 0.8 0.8\n")
        self.run_all("cook cube.obj -o one.h5", "cook cube.obj -o set/")
        (self.folder / "soft.h5").symlink_to("one.h5")
        os.link(self.folder / "one.h5", self.folder / "hard.h5")
        self.run_all("simulate scene.yaml -o run.h5")
        for name in "one.h5 set/../one.h5 soft.h5 hard.h5 set/cube.h5 r.urdf push.csv".split():
            self.spares(f"simulate scene.yaml --force -o {name}")
            self.spares(f"simulate scene.yaml --force -o new.h5 --report {name}")
        for name in ("cube.obj", "sites.txt"):
            self.spares(f"simulate scene.yaml --force -o new.h5 --report {name}")
        self.spares("simulate scene.yaml --asset many=s*.h5 --force -o soft.h5")

    def test_nor_what_a_mesh_names(self):
        self.write_textured("in", (1, 2, 3))
        self.spares("cook in/cube.obj --force -o in/oak.png")
        self.spares("fracture in/cube.obj --force -o a.h5 --report in/oak.png")
        self.run_all("cook in -o out")
        self.spares("cook in -o out --force --report in/oak.png")
        self.spares("cook in -o out --force --report in/cube.obj")

    def test_nor_what_another_process_read_for_a_mesh(self):
        document = json.loads(samples.gltf([{"mesh": 0}]))
        buffer = document["buffers"][0]
        self.write("box.bin", base64.b64decode(buffer["uri"].split(",")[1]))
        buffer["uri"] = "box.bin"
        self.write("box.gltf", json.dumps(document))
        self.spares("cook box.gltf --force -o box.bin")

    def test_nor_a_plug_in_a_controller_or_redirected_input(self):
        self.write("plugin.so", "a library")
        self.write("policy", "a program")
        self.spares("schema --plugin plugin.so --force --report plugin.so -o a.json")
        self.spares("simulate drop.yaml --controller ./policy --force -o policy")
        with open(self.folder / "drop.yaml") as scene:
            command = [KILN, "simulate", "--force", "-o", scene.name]
            done = subprocess.run(command, stdin=scene, capture_output=True)
        self.assertIn(b"would replace an input", done.stderr)
        self.assertEqual((self.folder / "drop.yaml").read_text(), DROP)

    def test_outputs_do_not_replace_each_other(self):
        self.write_textured("in", (1, 2, 3))
        (self.folder / "frames").mkdir()
        self.spares("simulate drop.yaml -o run.h5 --report run.h5.part")
        self.spares("simulate drop.yaml --shard 1/2 -o s{shard}.h5 --report s1.h5")
        self.spares("export in.h5 -o a.obj --report a.mtl")
        self.spares("render in.h5 --size 16x16 -o frames --report frames/frames.json")

    def test_an_asset_may_be_fractured_in_place(self):
        self.run_all("cook cube.obj -o a.h5", "fracture a.h5 --chunks 3 -o a.h5")
        self.assertEqual(self.report("inspect", "a.h5")["chunks"], 3)


class OtherFiles(ReplacingTest):
    def test_a_file_of_another_kind_needs_force(self):
        self.write("other.yaml", DROP)
        self.write("Makefile", "all:\n")
        self.write("r.urdf", '<?xml version="1.0" encoding="UTF-8"?>\n' + URDF)
        with h5py.File(self.folder / "theirs.h5", "w") as file:
            file["x"] = [1]
        self.run_all("cook cube.obj -o asset.h5", "simulate drop.yaml -o run.h5")
        for command in (
            "simulate drop.yaml -o other.yaml",
            "simulate drop.yaml -o asset.h5",
            "simulate drop.yaml -o theirs.h5",
            "simulate drop.yaml -o new.h5 --report other.yaml",
            "cook cube.obj -o run.h5",
            "fracture asset.h5 -o Makefile",
            "merge run.h5 -o asset.h5",
            "replay run.h5 -o other.yaml",
            "replay run.h5 --junit r.urdf",
            "export run.h5 -o Makefile",
            "render asset.h5 -o Makefile",
            "schema -o other.yaml",
        ):
            self.spares(command, saying="add --force")
        self.run_all("simulate drop.yaml -o other.yaml --force", "replay other.yaml")

    def test_every_command_runs_twice_to_one_name(self):
        self.write("e", "")  # As mktemp leaves it.
        for _ in range(2):
            self.run_all(
                "cook cube.obj -o a --report r",
                "fracture a --chunks 2 -o b",
                "simulate drop.yaml -o e",
                "replay e --junit j -o f",
                "merge e -o m",
                "render a --size 16x16 -o p",
                "render a --size 16x16 -o frames/",
                "schema -o s",
                "schema --markdown -o s",
                *(f"export b --format {form} -o x" for form in "obj stl ply glb json dot".split()),
                *(f"export e --to 1 --format {form} -o x" for form in "csv vtk glb".split()),
            )
        self.assertFalse(list(self.folder.glob("*.bak*")))

    def test_an_export_replaces_only_its_own_side_files(self):
        self.write_textured("red", (255, 0, 0))
        self.write_textured("blue", (0, 0, 255))
        for name in ("prop.mtl", "prop_0.png"):
            mine = self.write(name, "mine")
            self.spares("export red.h5 -o prop.obj")
            mine.unlink()
        self.run_all("export red.h5 -o prop.obj", "export blue.h5 -o prop.obj")
        self.assertEqual((self.folder / "prop_0.png").read_bytes(), samples.png((0, 0, 255)))
        self.spares("export red.h5 -o prop.ply")
        self.run_all("export blue.h5 -o prop.ply", "export blue.h5 -o b.ply")
        self.run_all("export red.h5 -o b.ply")
        self.write("prop.mtl", "mine")
        self.spares("export blue.h5 -o prop.obj")
        self.run_all("export blue.h5 -o prop.obj --force")

    def test_frames_spare_another_programs_folder(self):
        self.run_all("cook cube.obj -o a.h5")
        self.write("set/color_000000.png", "a photograph")
        self.spares("render a.h5 --size 16x16 -o set/")
        second = (self.folder / "set/color_000000.png").rename(self.folder / "set/color_000001.png")
        self.run_all("render a.h5 --size 16x16 -o set/")
        self.assertEqual(second.read_text(), "a photograph")

    def test_cooking_a_folder_keeps_an_asset_that_was_fractured_in_place(self):
        self.write("in/box.off", samples.off())
        self.run_all("cook in -o out", "fracture out/box.h5 --chunks 3 -o out/box.h5")
        before = self.files()
        self.assertIn("left as it is", self.kiln("cook", "in", "-o", "out").stderr)
        self.assertTrue(self.files() == before)
        self.spares("cook in --fit 2 -o out")
        shutil.rmtree(self.folder / "out/.kiln-cook")
        self.spares("cook in -o out")
        self.run_all("cook in -o out --force")
        self.assertEqual(self.report("inspect", "out/box.h5")["chunks"], 0)

    def test_a_shard_replaces_another_only_by_force(self):
        self.run_all("simulate drop.yaml --shard 0/2 -o s.h5", "simulate drop.yaml -o all.h5")
        self.run_all("simulate drop.yaml --shard 0/2 -o s.h5")
        for options in ("1/2 -o s.h5", "1/2 -o s.h5 --resume", "1/2 -o all.h5"):
            self.spares(f"simulate drop.yaml --shard {options}", saying="different shard")
        self.spares("simulate drop.yaml --episode 1 -o all.h5", saying="different shard")
        for first, options in ((2, "1/2 --force"), (0, "0/2 --force --resume")):
            self.run_all(f"simulate drop.yaml -o s.h5 --shard {options}")
            self.assertEqual(self.report("inspect", "s.h5")["first_episode"], first)

    def test_part_of_a_run_replaces_more_of_it_only_by_force(self):
        self.run_all(
            "simulate drop.yaml --set episodes=8 -o all.h5",
            "simulate drop.yaml --set episodes=8 --shard 0/2 -o s0.h5",
        )
        for command in (
            "simulate drop.yaml --episode 3",
            "simulate drop.yaml --set record.every=2 --shard 1/2",
            "merge s0.h5 --partial",
            "replay all.h5 --episode 2",
            "replay all.h5 --from 25",
            "replay s0.h5",
        ):
            shutil.copy(self.folder / "all.h5", self.folder / "a.h5")
            self.spares(f"{command} -o a.h5")
            self.run_all(f"{command} -o a.h5 --force", f"{command} -o a.h5")
        self.run_all(*(f"replay all.h5 --episode {episode} -o one.h5" for episode in (1, 2)))
        self.assertFalse(list(self.folder.glob("*.bak*")))

    def test_nor_does_it_replace_an_older_kilns_episodes(self):
        shutil.copy(SAMPLE_RECORDING, self.folder / "a.h5")
        old = self.report("inspect", "a.h5")
        same = f"--seed {old['seed']} --set episodes={old['scene_episodes']}"
        self.spares(f"simulate drop.yaml {same} --shard 0/64 -o a.h5", saying="different shard")

    def test_a_partial_merge_keeps_one_that_had_other_episodes(self):
        self.run_all(*(f"simulate drop.yaml --shard {i}/3 -o s{i}.h5" for i in range(2)))
        self.run_all("merge s0.h5 --partial -o a.h5", "merge s0.h5 s1.h5 --partial -o a.h5")
        both = (self.folder / "a.h5").read_bytes()
        self.run_all("merge s1.h5 --partial -o a.h5")
        self.assertTrue([path.read_bytes() for path in self.folder.glob("*.bak*")] == [both])

    def test_cooking_keeps_a_fractured_asset_once(self):
        for _ in range(3):
            self.run_all("cook cube.obj -o a.h5", "fracture a.h5 --chunks 3 -o a.h5")
        fractured = (self.folder / "a.h5").read_bytes()
        self.assertEqual(self.report("cook", "cube.obj", "-o", "a.h5")["backup"], "a.h5.bak")
        self.assertTrue([path.read_bytes() for path in self.folder.glob("*.bak*")] == [fractured])

    def test_a_file_that_kiln_did_not_write_needs_force(self):
        self.run_all("cook cube.obj -o a.h5", "simulate drop.yaml -o run.h5")
        for command, content in {
            "export a.h5 -o art.obj": "v 0 0 0\n",
            "export a.h5 -o art.stl": "solid art\n",
            "export a.h5 -o art.ply": "ply\nformat ascii 1.0\n",
            "export a.h5 -o art.glb": 'glTF{"asset":{"generator":"Blender"}}',
            "export run.h5 -o mine.csv": "x,y,z\n1,2,3\n",
            "inspect a.h5 --report cfg.json": '{\n  "rate": 1\n}\n',
            "schema -o package.json": "{}",
            "schema --markdown -o README.md": "# Mine\n",
            "replay run.h5 --junit pom.xml": "<project/>",
            "render a.h5 --size 16x16 -o photo.png": samples.png((1, 2, 3)),
        }.items():
            self.write(command.split()[-1], content)
            self.spares(command, saying="did not write")
            self.run_all(f"{command} --force", command)

    def test_an_export_spares_the_runs_action_table(self):
        self.write("push.yaml", PUSHED % "push.csv")
        rows = "".join(f"{episode},0,1\n" for episode in range(4))
        self.write("push.csv", "episode,time,push\n" + rows)
        self.run_all("simulate push.yaml -o run.h5")
        self.spares("export run.h5 -o push.csv", saying="action 'push'")
        self.run_all("export run.h5 -o push.csv --force", "export run.h5 -o push.csv")

    def test_the_report_takes_the_shards_index(self):
        self.run_all("simulate drop.yaml --shard 1/2 -o s{shard}.h5 --report r{shard}.json")
        self.assertIn('"episodes": 3', (self.folder / "r1.json").read_text())

    def test_a_failed_run_keeps_the_earlier_recording(self):
        run = ("simulate", "drop.yaml", "-o", "run.h5")
        self.kiln(*run)
        good = (self.folder / "run.h5").read_bytes()
        failing = ("--set", "expect={high: {value: bodies.ball.position.z, above: 9}}")
        self.assertIn("kept as run.h5.bak", self.kiln(*run, *failing, code=1).stderr)
        self.kiln(*run, *failing, "--seed", 1, code=1)
        self.assertEqual([path.read_bytes() for path in self.folder.glob("*.bak*")], [good])
        self.kiln(*run, "--seed", 2)
        second = (self.folder / "run.h5").read_bytes()
        report = self.report(*run, "--set", "bodies.ball.velocity.x=1e30", code=3)
        self.assertEqual(report["backup"], "run.h5.bak2")
        self.assertTrue((self.folder / "run.h5.bak2").read_bytes() == second)
        self.assertTrue((self.folder / "run.h5.bak").read_bytes() == good)
