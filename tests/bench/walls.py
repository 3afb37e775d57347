"""The step time of configs/bench/walls.yaml once its stress has settled, beside plain boxes.

Settling is timed by a short run, and the settled step by what a long run adds to it.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KILN = os.environ.get("KILN", str(ROOT / "build" / "kiln"))
BOXES = (
    "bodies.wall={shape: {type: box, size: [4, 0.3, 2]}, position: [0, 0, 1],"
    " repeat: {count: [10, 10, 1], step: [5, 3, 0]}}"
)
SETTLING_STEPS = 20


def stepping_seconds(steps: int, sets: list[str], threads: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [KILN, "simulate", str(ROOT / "configs/bench/walls.yaml"), "--report", "-"]
        command += ["-o", str(Path(folder) / "run.h5"), "--threads", str(threads)]
        for change in [f"steps={steps}", *sets]:
            command += ["--set", change]
        done = subprocess.run(command, check=True, capture_output=True)
    return float(json.loads(done.stdout)["seconds"]["step"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--steps", type=int, default=50_000)
    parser.add_argument("--set", action="append", default=[], help="a change to the walls' scene")
    options = parser.parse_args()

    per_step = {}
    for name, sets in {"walls": options.set, "boxes": [BOXES]}.items():
        settling = stepping_seconds(SETTLING_STEPS, sets, options.threads)
        whole = stepping_seconds(SETTLING_STEPS + options.steps, sets, options.threads)
        per_step[name] = (whole - settling) / options.steps
        print(f"{name}: {settling:.3f} s to settle, then {per_step[name] * 1e6:.1f} us a step")
    print(f"walls over boxes: {per_step['walls'] / per_step['boxes']:.2f}")


if __name__ == "__main__":
    main()
