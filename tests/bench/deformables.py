"""The cost of cloth, solids and water at the default settings, and of ten times as much of each.

It also compares a soft beam with a steel one, and the pyramid with and without a distant cloth.
All run on one thread.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KILN = os.environ.get("KILN", str(ROOT / "build" / "kiln"))

SLENDER = ["soft_bodies.beam.shape.size=[1,0.1,0.1]", "soft_bodies.beam.resolution=0.05"]
SLENDER += ["solver.sleep=false", "gravity=[0,0,-0.5]"]
FLAG = "{grid: {size: [1, 1], vertices: [9, 9]}, position: [99, 0, 2], pin: [0, 8]}"

# What is compared, a scene of configs/bench, its steps, and the settings of its two runs.
COMPARISONS: list[tuple[str, str, int, list[str], list[str]]] = [
    (
        "ten times the vertices",
        "cloth",
        30,
        ["cloths.sheet.grid.vertices=[32,32]"],
        ["cloths.sheet.grid.vertices=[101,101]"],
    ),
    (
        "ten times the cells",
        "beam",
        10,
        ["soft_bodies.beam.resolution=0.05"],
        ["soft_bodies.beam.resolution=0.025", "soft_bodies.beam.shape.size=[1,0.25,0.2]"],
    ),
    (
        "ten times the particles",
        "dam_break",
        10,
        ["particles.water.shape.size=[0.4,0.5,0.4]", "particles.water.position=[0.2,0.25,0.2]"],
        ["particles.water.shape.size=[0.8,1,1]"],
    ),
    (
        "200 GPa for 1 MPa",
        "beam",
        120,
        SLENDER,
        [*SLENDER, "soft_bodies.beam.material.young=2e11"],
    ),
    ("a distant cloth", "pyramid", 120, [], [f"cloths={{flag: {FLAG}}}"]),
]


def step_seconds(name: str, steps: int, sets: list[str]) -> float:
    """In the fastest of three runs."""
    with tempfile.TemporaryDirectory() as folder:
        command = [KILN, "simulate", str(ROOT / "configs" / "bench" / f"{name}.yaml")]
        command += ["-o", f"{folder}/run.h5", "--threads", "1", "--report", "-"]
        command += [word for setting in [f"steps={steps}", *sets] for word in ("--set", setting)]
        runs = [subprocess.run(command, capture_output=True, check=True) for _ in range(3)]
    return min(float(json.loads(run.stdout)["seconds"]["step"]) for run in runs) / steps


def main() -> None:
    for what, name, steps, first, second in COMPARISONS:
        one, other = (1e3 * step_seconds(name, steps, sets) for sets in (first, second))
        print(f"{name}, {what}: {one:.2f} and {other:.2f} ms a step, {other / one:.2f} times")


if __name__ == "__main__":
    main()
