"""How time and memory grow from 10,000 short episodes of configs/dice.yaml to 100,000.

Times are means for the whole command. Ten short runs go with each long one, so that a machine
whose speed wanders treats both alike.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KILN = os.environ.get("KILN", str(ROOT / "build" / "kiln"))
FEW, MANY = 10_000, 100_000
ROUND = (*[FEW] * 5, MANY, *[FEW] * 5)


def measured_run(episodes: int, steps: int, folder: Path) -> tuple[float, float, float]:
    """Wall seconds, and megabytes of memory and of file."""
    output, peak = folder / "run.h5", folder / "peak"
    command = ["/usr/bin/time", "-f", "%M", "-o", str(peak), KILN, "simulate", "-o", str(output)]
    command += ["--set", "solver.type=tgs"]
    command += [str(ROOT / "configs/dice.yaml"), "--set", f"episodes={episodes}"]
    output.unlink(missing_ok=True)
    started = time.perf_counter()
    subprocess.run([*command, "--set", f"steps={steps}"], check=True, capture_output=True)
    seconds = time.perf_counter() - started
    return seconds, int(peak.read_text()) * 1024 / 1e6, output.stat().st_size / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()

    runs: dict[int, list[tuple[float, float, float]]] = {FEW: [], MANY: []}
    with tempfile.TemporaryDirectory() as folder:
        for count in ROUND * options.repeats:
            runs[count].append(measured_run(count, options.steps, Path(folder)))
    base = statistics.mean(run[0] for run in runs[FEW])
    print(f"{'episodes':>9}{'wall s':>9}{'ratio':>7}{'memory MB':>11}{'file MB':>9}")
    for count, rows in runs.items():
        times, memories, sizes = zip(*rows)
        seconds = statistics.mean(times)
        print(f"{count:9}{seconds:9.2f}{seconds / base:7.1f}{max(memories):11.0f}{sizes[0]:9.0f}")


if __name__ == "__main__":
    main()
