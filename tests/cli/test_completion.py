"""Tab completes kiln's words in a real bash, on a terminal."""

import os
import pty
import re
import select
import subprocess

from harness import KilnTest

START_OF_LINE = "\x01"


class Bash(KilnTest):
    def setUp(self):
        super().setUp()
        self.kiln("completion", "bash", "-o", "kiln.bash")
        self.terminal, far_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        shell = subprocess.Popen(
            ["bash", "--noprofile", "--rcfile", "kiln.bash", "-i"],
            cwd=self.folder,
            env={"PATH": os.environ["PATH"], "TERM": "dumb", "INPUTRC": os.devnull, "HISTFILE": ""},
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            start_new_session=True,
        )
        os.close(far_end)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        self.read_until(r"[$#] $")

    def read_until(self, pattern):
        seen = ""
        while not (found := re.search(pattern, seen, re.S)):
            self.assertTrue(select.select([self.terminal], [], [], 30)[0], seen)
            seen += os.read(self.terminal, 4096).decode()
        return found

    def completed(self, typed):
        """The line after a tab, as words."""
        os.write(self.terminal, f"kiln {typed}\t{START_OF_LINE}printf '<%s>' \n".encode())
        return re.findall("<(.*?)>", self.read_until(r"<kiln>(.*>).*[$#] $")[1])

    def test_commands_options_choices_and_paths(self):
        self.write("my scene.yaml", "")
        self.write("cooked/cow.h5", "")
        for typed, words in {
            "sim": ["simulate"],
            "--v": ["--version"],
            "help fra": ["help", "fracture"],
            "init quad": ["init", "quadruped"],
            "cook --soli": ["cook", "--solidify"],
            "fracture --pattern ra": ["fracture", "--pattern", "radial"],
            "simulate --backend=ch": ["simulate", "--backend=check"],
            "simulate --shard a": ["simulate", "--shard", "auto"],
            "simulate --resume my": ["simulate", "--resume", "my scene.yaml"],
            "simulate --asset a=cooked/c": ["simulate", "--asset", "a=cooked/cow.h5"],
            "merge a b -o coo": ["merge", "a", "b", "-o", "cooked/"],
            "simulate --seed my": ["simulate", "--seed", "my"],
            "merge --soli": ["merge", "--soli"],
        }.items():
            self.assertEqual(self.completed(typed), words, typed)

    def test_every_option_of_the_help(self):
        for command in re.findall(r"^  ([a-z]+)  ", self.kiln("--help").stdout.decode(), re.M):
            text = self.kiln(command, "--help").stdout.decode()
            options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M)
            # Meta-* puts every completion on the line.
            self.assertCountEqual(self.completed(f"{command} --\x1b*x")[1:-1], options, command)
