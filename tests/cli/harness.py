"""Runs the kiln program as a user does, each test in a temporary folder of its own.

Run one file in this folder with `/usr/bin/python3 -m unittest test_NAME`. KILN names the program.
"""

import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
SAMPLE_ASSET = ROOT / "tests/data/releases/0.1.0/assets/fractured.h5"
SAMPLE_RECORDING = ROOT / "tests/data/releases/0.1.0/recordings/shatter.h5"
KILN = Path(os.environ.get("KILN", ROOT / "build" / "kiln")).resolve()

needs_shared = unittest.skipUnless(
    (SHARED / "meshes").is_dir(), "there is no folder ../shared with real meshes"
)
# The slow checks on those meshes take one of each kind, unless this asks for all.
EVERY_MESH = os.environ.get("KILN_EVERY_MESH", "0") != "0"


@dataclass
class Result:
    code: int
    stdout: bytes
    stderr: str


class KilnTest(unittest.TestCase):
    """Relative paths in arguments lie in `self.folder`."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="kiln-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def kiln(
        self, *arguments: object, stdin: bytes = b"", code: int | tuple[int, ...] = 0, **more: Any
    ) -> Result:
        """Runs kiln and checks its exit code, or codes. `more` goes to subprocess.run."""
        command = [str(KILN), *map(str, arguments)]
        more = {"stdout": subprocess.PIPE, "cwd": self.folder, "timeout": 600, **more}
        done = subprocess.run(command, input=stdin, stderr=subprocess.PIPE, check=False, **more)
        result = Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))
        codes = code if isinstance(code, tuple) else (code,)
        self.assertIn(result.code, codes, f"{' '.join(command)}\n{result.stderr}")
        return result

    def report(self, *arguments: object, **more: Any) -> Any:
        """Runs kiln with --report, and returns the parsed report."""
        path = self.folder / "last-report.json"
        path.unlink(missing_ok=True)
        self.kiln(*arguments, "--report", path, **more)
        return json.loads(path.read_text(encoding="utf-8"))

    def refused(self, *arguments: object, saying: str, **more: Any) -> Result:
        """Runs kiln, and checks that it exits 2 with a message that holds `saying`."""
        result = self.kiln(*arguments, code=2, **more)
        self.assertIn(saying, result.stderr)
        return result
