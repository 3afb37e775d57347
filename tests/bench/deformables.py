"""The cost of a sub-step for cloth, tetrahedra and particles, and for ten times as many.

It runs the scenes of configs/bench on one thread, each with a fixed number of sub-steps.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KILN = os.environ.get("KILN", str(ROOT / "build" / "kiln"))

# For each scene: its steps and sub-steps, and the settings of a small and a tenfold one.
SCENES = {
    "cloth": (
        20,
        32,
        ["cloths.sheet.grid.vertices=[64,64]"],
        ["cloths.sheet.grid.vertices=[202,203]"],
    ),
    "beam": (
        4,
        40,
        ["soft_bodies.beam.shape.size=[1,0.2,0.2]"],
        ["soft_bodies.beam.shape.size=[1,0.5,0.8]"],
    ),
    "dam_break": (
        3,
        20,
        ["particles.water.shape.size=[0.4,0.5,0.4]", "particles.water.position=[0.2,0.25,0.2]"],
        ["particles.water.shape.size=[0.8,1,1]"],
    ),
}


def substep_seconds(name: str, steps: int, substeps: int, sets: list[str]) -> float:
    """The fastest of three runs."""
    fixed = [f"steps={steps}", f"solver.substeps={substeps}", f"solver.max_substeps={substeps}"]
    with tempfile.TemporaryDirectory() as folder:
        command = [KILN, "simulate", str(ROOT / "configs" / "bench" / f"{name}.yaml")]
        command += ["-o", f"{folder}/run.h5", "--threads", "1", "--report", "-"]
        command += [word for setting in fixed + sets for word in ("--set", setting)]
        runs = [subprocess.run(command, capture_output=True, check=True) for _ in range(3)]
    return min(float(json.loads(run.stdout)["seconds"]["step"]) for run in runs) / (
        steps * substeps
    )


def main() -> None:
    for name, (steps, substeps, small, large) in SCENES.items():
        one, ten = (substep_seconds(name, steps, substeps, sets) for sets in (small, large))
        print(f"{name}: {1e3 * one:.3f} and {1e3 * ten:.3f} ms a sub-step, {ten / one:.1f} times")


if __name__ == "__main__":
    main()
