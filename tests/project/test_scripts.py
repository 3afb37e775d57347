"""How the scripts install packages, against stand-ins for the system's own programs."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DPKG_WITH_ONLY_CMAKE = '[ "$4" = cmake ] && printf installed'


def install(packages, user, with_sudo=True):
    programs = {"dpkg-query": DPKG_WITH_ONLY_CMAKE, "id": f"echo {user}"}
    programs["apt-get"] = 'echo "ran apt-get $*"'
    if with_sudo:
        programs["sudo"] = 'echo "ran sudo"; "$@"'
    with tempfile.TemporaryDirectory() as folder:
        for name, body in programs.items():
            (Path(folder) / name).write_text(f"#!/bin/sh\n{body}\n")
            (Path(folder) / name).chmod(0o755)
        for name in ("dirname", "env"):
            (Path(folder) / name).symlink_to(shutil.which(name))
        script = f'set -euo pipefail; source "$0"; install_packages {packages}'
        command = [shutil.which("bash"), "-c", script, ROOT / "scripts" / "common.sh"]
        return subprocess.run(command, env={"PATH": folder}, capture_output=True, text=True)


class InstallPackages(unittest.TestCase):
    def test_does_nothing_when_all_are_there(self):
        done = install("cmake", user=1000)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_says_first_what_it_will_install(self):
        lines = install("cmake g++ mold", user=0).stderr.splitlines()
        self.assertEqual(lines[0], "Installing with apt-get: g++ mold")
        self.assertRegex(lines[-1], r"^ran apt-get install .*recommends g\+\+ mold$")
        self.assertNotIn("ran sudo", lines)

    def test_uses_sudo_when_not_root(self):
        self.assertEqual(install("g++", user=1000).stderr.count("ran sudo"), 2)

    def test_gives_the_command_when_there_is_no_sudo(self):
        done = install("g++", user=1000, with_sudo=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn("apt-get install g++", done.stderr)
        self.assertNotIn("ran", done.stderr.split())
