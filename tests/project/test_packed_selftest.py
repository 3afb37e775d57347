"""scripts/pack-selftest makes one small file that loads none of this machine's libraries."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KILN", ROOT / "build" / "kiln")).parent


class PackedSelftest(unittest.TestCase):
    def test_is_small_and_brings_its_libraries(self):
        with tempfile.TemporaryDirectory() as folder:
            packed = Path(folder) / "kiln selftest"
            script = [ROOT / "scripts" / "pack-selftest", packed]
            subprocess.run(script, env={**os.environ, "KILN_BUILD_DIR": str(BUILD)}, check=True)
            self.assertLess(packed.stat().st_size, 40e6)

            traced = {"PATH": os.environ["PATH"], "TMPDIR": folder, "LD_DEBUG": "libs"}
            command = [packed, "--backend", "cpu"]
            done = subprocess.run(command, env=traced, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0)
            process = re.search(r"(\d+):\s+transferring control: \S+/kiln$", done.stderr, re.M)[1]
            loaded = re.findall(rf" {process}:\s+calling init: (\S+)", done.stderr)
            outside = [path for path in loaded if not path.startswith(folder)]
            self.assertGreater(len(loaded), 5)
            # Until it has run the loader, the same process is the shell.
            self.assertEqual([path for path in outside if "libc.so" not in path], [])
            self.assertEqual(os.listdir(folder), [packed.name])
            self.assertEqual(subprocess.run([packed, "--wrong"], capture_output=True).returncode, 2)
