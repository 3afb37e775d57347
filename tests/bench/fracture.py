"""Fracture beside cooking, file to file on one thread, for a bumpy ring of 100,000 triangles.

With arguments, they are a peer's command. It is given the ring as an OBJ file and a file of 1,000
sites, and kiln cuts by the same sites.
"""

import math
import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

KILN = os.environ.get("KILN", str(Path(__file__).resolve().parents[2] / "build" / "kiln"))
AROUND, ACROSS = 400, 125
RUNS = 3


def write_ring(path: Path) -> None:
    def number(i: int, j: int) -> int:
        return i % AROUND * ACROSS + j % ACROSS + 1

    vertices, faces = [], []
    for i in range(AROUND):
        for j in range(ACROSS):
            u, v = math.tau * i / AROUND, math.tau * j / ACROSS
            tube = 0.4 + 0.04 * math.sin(7 * u) * math.cos(5 * v)
            reach = 1 + tube * math.cos(v)
            x, y, z = reach * math.cos(u), reach * math.sin(u), tube * math.sin(v)
            vertices.append(f"v {x:.6f} {y:.6f} {z:.6f}\n")
            faces.append(f"f {number(i, j)} {number(i + 1, j)} {number(i + 1, j + 1)}\n")
            faces.append(f"f {number(i, j)} {number(i + 1, j + 1)} {number(i, j + 1)}\n")
    path.write_text("".join(vertices + faces))


def write_sites(path: Path, count: int) -> None:
    draws = random.Random(0)
    lines: list[str] = []
    while len(lines) < count:
        x, y, z = (draws.uniform(-1.4, 1.4) for _ in range(3))
        if math.hypot(math.hypot(x, y) - 1, z) < 0.4:
            lines.append(f"{x:.6f} {y:.6f} {z:.6f}\n")
    path.write_text("".join(lines))


def kiln_seconds(folder: str, arguments: str) -> float:
    return cpu_seconds(folder, [KILN, *arguments.split(), "--threads", "1"], RUNS)


def cpu_seconds(folder: str, command: list[str], runs: int) -> float:
    """The least of a few runs."""
    times = []
    for _ in range(runs):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_ring(Path(folder) / "ring.obj")
        last = kiln_seconds(folder, "cook ring.obj -o ring.h5")
        print("| Step | CPU s | Times the step above |\n|---|---|---|")
        print(f"| `cook` | {last:.3f} | |")
        for chunks in (1000, 10000):
            seconds = kiln_seconds(folder, f"fracture ring.h5 --chunks {chunks} -o chunks.h5")
            print(f"| `fracture --chunks {chunks}` | {seconds:.2f} | {seconds / last:.1f} |")
            last = seconds
        if len(sys.argv) > 1:
            write_sites(Path(folder) / "sites.txt", 1000)
            own = kiln_seconds(folder, "fracture ring.obj --sites sites.txt -o chunks.h5")
            peer = cpu_seconds(folder, [*sys.argv[1:], "ring.obj", "sites.txt"], 1)
            print(f"| `fracture --sites`, from the OBJ file | {own:.2f} | |")
            print(f"| The peer | {peer:.1f} | {peer / own:.0f} |")


if __name__ == "__main__":
    main()
