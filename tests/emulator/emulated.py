"""Runs the programs that are linked against the emulator."""

import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = os.environ.get("KILN_EMULATED_PROGRAMS")
needs_cuda = unittest.skipUnless(FOLDER, "this build has no CUDA; with one, run this through ctest")


@dataclass
class Run:
    status: int
    output: str
    errors: str
    report: dict[str, Any]


def run(program: str, *arguments: object, text: str = "", **settings: object) -> Run:
    """A setting `races="report"` stands for KILN_EMULATOR_RACES=report."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        variables = {
            f"KILN_EMULATOR_{key.upper()}": str(value)
            for key, value in (settings | {"report": report}).items()
        }
        done = subprocess.run(
            [f"{FOLDER}/{program}", *map(str, arguments)],
            cwd=folder,
            env=os.environ | variables,
            input=text,
            capture_output=True,
            text=True,
            timeout=900,
        )
        counts = json.loads(report.read_text()) if report.exists() else {}
    return Run(done.returncode, done.stdout, done.stderr, counts)
