"""What all subcommands share: help, usage errors, reports, pipes and safe outputs."""

import json
import os
import pty
import re
import resource
import signal
import subprocess
import time

from harness import KILN, ROOT, KilnTest

ARCH = ROOT / "configs" / "meshes" / "arch.obj"
HDF5 = b"\x89HDF"


class Usage(KilnTest):
    def test_version(self):
        self.assertRegex(self.kiln("--version").stdout.decode(), r"^kiln \d+\.\d+\.\d+\n$")

    def test_every_help_ends_with_an_example_and_fits_a_screen(self):
        overview = self.kiln("--help").stdout.decode()
        commands = re.findall(r"^  ([a-z]+)  ", overview, re.M)
        self.assertLessEqual({"cook", "fracture", "render"}, set(commands))
        for words in [[], *([command] for command in commands)]:
            text = self.kiln(*words, "--help").stdout.decode()
            self.assertRegex(text, r"\nExample:\n(  .*\n)+$")
            self.assertIn(" ".join(["kiln", *words]), text.split("Example:")[1])
            self.assertLessEqual(max(map(len, text.splitlines())), 100, words)

    def test_mistakes_are_named(self):
        self.refused(saying="Usage: kiln COMMAND")
        self.refused("bake", saying='"bake" is not a command')
        self.refused("render", "--colour", saying="render has no option --colour")
        self.refused("render", "a", "b", saying='"b" is one argument too many')
        self.refused("render", "a", "--size", saying="--size needs a value")
        self.refused("render", "", saying="must be a path")
        self.refused("render", "--show", "bones", saying="one of mesh, hulls, chunks, tets")
        self.refused("render", "--explode", "0,5", saying="write decimals with a point")
        self.refused("render", "--explode", "nan", saying="a finite number")
        self.refused("render", "--view", "1,2", saying="three numbers")
        for threads in ("0", "-1", "1.5", "9" * 30):
            self.refused("render", "--threads", threads, saying=f'--threads is "{threads}"')

    def test_values_may_be_negative_and_the_last_one_wins(self):
        moved = self.report("cook", ARCH, "--translate=9,9,9", "--translate", "-1,+2,0", "-o", "a")
        self.assertAlmostEqual(moved["mesh"]["center_of_mass"][0], -1, places=5)
        self.assertAlmostEqual(moved["mesh"]["center_of_mass"][1], 2, places=5)


class Reports(KilnTest):
    def test_goes_to_standard_output_unless_the_data_does(self):
        report = json.loads(self.kiln("cook", ARCH, "-o", "a.h5", "--report", "-").stdout)
        self.assertEqual(report["warnings"], [])
        self.refused("cook", ARCH, "--report", "-", saying="both go to standard output")
        self.refused("cook", ARCH, "--report", "-", "-o", "/dev/stdout", saying="both go to")

    def test_never_replaces_an_input_or_the_output(self):
        mesh = self.write("arch.obj", ARCH.read_bytes())
        self.refused("cook", mesh, "-o", "a.h5", "--report", "arch.obj", saying="would replace")
        self.refused("cook", mesh, "-o", "a.h5", "--report", "./a.h5", saying="would replace")
        self.assertEqual(mesh.read_bytes(), ARCH.read_bytes())

    def test_survives_a_name_that_is_not_utf8(self):
        name = os.fsdecode(b'caf\xe9 "1".obj')
        self.write(name, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        self.assertIn('caf\ufffd "1"', self.report("cook", name, "-o", "a.h5")["warnings"][0])


class Files(KilnTest):
    def terminal(self):
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        return ends[1]

    def test_bad_inputs_are_named(self):
        self.write("empty.h5", "")
        self.refused("render", "absent.h5", saying="absent.h5: error: cannot read it: no such file")
        self.refused("render", "empty.h5", saying="empty.h5: error: the file is empty")
        self.refused("render", ".", saying="this is a folder")
        self.refused("render", saying="standard input is empty")
        done = subprocess.run([KILN, "render"], stdin=self.terminal(), capture_output=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"standard input is a terminal", done.stderr)

    def test_bad_outputs_are_named(self):
        self.refused("cook", ARCH, "-o", "absent/a.h5", saying="absent/a.h5: error: cannot write")
        self.refused("cook", ARCH, stdout=self.terminal(), saying="standard output is a terminal")

    def test_a_link_is_written_through_and_permissions_stay(self):
        target = self.write("store/a.h5", "old")
        target.chmod(0o640)
        (self.folder / "link.h5").symlink_to("store/a.h5")
        self.kiln("cook", ARCH, "-o", "link.h5")
        self.assertTrue((self.folder / "link.h5").is_symlink())
        self.assertEqual(target.read_bytes()[:4], HDF5)
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)

    def test_fifos_carry_the_same_bytes_as_standard_output(self):
        os.mkfifo(self.folder / "pipe")
        with subprocess.Popen(["cat", "pipe"], cwd=self.folder, stdout=subprocess.PIPE) as reader:
            self.kiln("cook", ARCH, "-o", "pipe")
            self.assertEqual(reader.stdout.read(), self.kiln("cook", ARCH).stdout)
        self.assertTrue((self.folder / "pipe").is_fifo())

    def test_a_full_disk_exits_4_and_keeps_the_old_file(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        asset = self.kiln("cook", ARCH).stdout
        old = self.write("a.png", "old")
        result = self.kiln("render", "--size", "200x150", "-o", old, stdin=asset, code=4,
                           preexec_fn=limit_file_size)
        self.assertIn("free some space", result.stderr)
        self.assertEqual(old.read_text(), "old")
        self.assertEqual(os.listdir(self.folder), ["a.png"])

    def test_a_closed_pipe_stops_it_quietly(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        environment = {**os.environ, "TMPDIR": str(self.folder)}
        result = self.kiln("cook", ARCH, stdout=writing, env=environment, code=-signal.SIGPIPE)
        self.assertNotIn("error", result.stderr)
        self.assertEqual(os.listdir(self.folder), [])

    def test_a_signal_leaves_no_temporary_file(self):
        command = [KILN, "render", "--report", "report.json"]
        with subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE) as waiting:
            while not os.listdir(self.folder) and waiting.poll() is None:
                time.sleep(0.05)
            time.sleep(0.1)
            waiting.terminate()
            self.assertEqual(waiting.wait(), -signal.SIGTERM)
        self.assertEqual(os.listdir(self.folder), [])
