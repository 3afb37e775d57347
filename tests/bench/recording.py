"""What recording every frame of configs/bench/pile.yaml adds to a run that records only two.

Times are of the whole command, the median of several alternating runs. "In run" is the time that a
run reports for copying and writing, over the rest of its time. That leaves out what the journal's
thread takes from the others, but it holds still on a machine whose speed wanders.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KILN = os.environ.get("KILN", str(ROOT / "build" / "kiln"))
RECORDS = {
    "first and last": "{every: 0, contacts: false}",
    "every pose": "{every: 1, contacts: false, channels: [position, orientation]}",
    "every body channel": "{every: 1, contacts: false}",
    "the same, compressed": "{every: 1, contacts: false, compression: true}",
}


def child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed_run(record: str, threads: int, output: Path) -> tuple[float, ...]:
    """Wall seconds, CPU seconds, the share in the run, and megabytes."""
    command = [KILN, "simulate", str(ROOT / "configs/bench/pile.yaml"), "-o", str(output)]
    command += ["--set", f"record={record}", "--threads", str(threads), "--report", "-"]
    output.unlink(missing_ok=True)
    wall, cpu = time.perf_counter(), child_cpu_seconds()
    report = subprocess.run(command, check=True, capture_output=True).stdout
    wall, cpu = time.perf_counter() - wall, child_cpu_seconds() - cpu
    own = sum(json.loads(report)["seconds"][part] for part in ("copy", "write"))
    return wall, cpu, own / (wall - own), output.stat().st_size / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", help="on the disk to measure (default: the temporary folder)")
    options = parser.parse_args()

    runs: dict[str, list[tuple[float, ...]]] = {name: [] for name in RECORDS}
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        for _ in range(options.repeats):
            for name, record in RECORDS.items():
                runs[name].append(timed_run(record, options.threads, Path(folder) / "run.h5"))

    medians = {name: [statistics.median(c) for c in zip(*rows)] for name, rows in runs.items()}
    base_wall, base_cpu, *_ = medians["first and last"]
    print(f"{'recorded':22}{'wall s':>8}{'added':>8}{'CPU s':>8}{'added':>8}{'in run':>8}{'MB':>8}")
    for name, (wall, cpu, share, size) in medians.items():
        print(
            f"{name:22}{wall:8.2f}{wall / base_wall - 1:8.1%}"
            f"{cpu:8.2f}{cpu / base_cpu - 1:8.1%}{share:8.1%}{size:8.0f}"
        )


if __name__ == "__main__":
    main()
