"""Cooking a binary STL, file to file on one thread, beside admesh loading and checking it.

Needs Debian's admesh, python3-numpy and time.
Times are CPU seconds, the least of several alternating runs.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

KILN = os.environ.get("KILN", str(Path(__file__).resolve().parents[2] / "build" / "kiln"))


def torus(triangles: int) -> Any:
    across = round((triangles / 4) ** 0.5)
    u, v = np.meshgrid(np.arange(2 * across) / 2, np.arange(across), indexing="ij")
    u, v = u * 2 * np.pi / across, v * 2 * np.pi / across
    radius = 1 + 0.4 * np.cos(v)
    a = np.stack([radius * np.cos(u), radius * np.sin(u), 0.4 * np.sin(v)], -1).astype("<f4")
    b, d = np.roll(a, -1, 0), np.roll(a, -1, 1)
    c = np.roll(b, -1, 1)
    return np.stack([a, b, c, a, c, d], 2).reshape(-1, 3, 3)


def shuffled_torus(triangles: int) -> Any:
    return np.random.default_rng(1).permutation(torus(triangles))


def fan(triangles: int) -> Any:
    angles = np.arange(triangles) * 2 * np.pi / triangles
    rim = np.stack([np.cos(angles), np.sin(angles), 0 * angles], -1)
    return np.stack([0 * rim + [0, 0, 1], rim, np.roll(rim, -1, 0)], 1)


def coincident(triangles: int) -> Any:
    return np.concatenate([torus(100), np.ones((triangles, 3, 3))])


def clustered(triangles: int) -> Any:
    """Distinct vertices, all within the weld distance of the origin."""
    noise = np.random.default_rng(1).uniform(-5e-6, 5e-6, (triangles, 3, 3))
    return np.concatenate([torus(100), noise])


def nested(triangles: int) -> Any:
    """Octahedra, one inside the next, in random order."""
    signs = np.array([(x, y, z) for x in (1, -1) for y in (1, -1) for z in (1, -1)])
    radii = np.random.default_rng(1).permutation(triangles // 8) + 1.0
    return np.multiply.outer(radii / radii.max(), signs[:, None, :] * np.eye(3)).reshape(-1, 3, 3)


def write_stl(path: Path, corners: Any) -> None:
    facets = np.zeros(len(corners), [("normal", "<f4", 3), ("at", "<f4", (3, 3)), ("pad", "<u2")])
    facets["at"] = corners
    with path.open("wb") as file:
        file.write(bytes(80) + len(facets).to_bytes(4, "little"))
        facets.tofile(file)


def measure(command: list[str], folder: Path) -> tuple[float, int]:
    """CPU seconds and peak bytes. GNU time starts it, or the peak would count this process."""
    log = folder / "peak"
    timed = ["/usr/bin/time", "-f", "%M", "-o", str(log), *command]
    with subprocess.Popen(timed, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, int(log.read_text()) * 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--large", action="store_true", help="add 10 million triangles (500 MB)")
    arguments = parser.parse_args()
    if not shutil.which("admesh"):
        raise SystemExit("admesh is missing: apt-get install admesh")
    cases: list[tuple[Callable[[int], Any], int, bool]] = [
        (torus, 100_000, True),
        (torus, 1_000_000, True),
        *([(torus, 10_000_000, False)] if arguments.large else []),
        (shuffled_torus, 1_000_000, True),
        (fan, 100_000, False),
        (coincident, 333_334, False),
        (clustered, 333_334, False),
        (nested, 100_000, False),
    ]
    print("mesh             triangles   kiln s  B/triangle  admesh s  ratio")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stl = folder / "mesh.stl"
        cook = [KILN, "cook", str(stl), "--hulls", "0", "--threads", "1", "-o", f"{name}/mesh.h5"]
        for make, count, with_peer in cases:
            write_stl(stl, make(count))
            ours, theirs = [], []
            for _ in range(arguments.runs):
                ours.append(measure(cook, folder))
                if with_peer:
                    theirs.append(measure(["admesh", "--exact", str(stl)], folder)[0])
            seconds, peak = min(ours)
            peer = f"{min(theirs):10.3f}{seconds / min(theirs):7.2f}" if theirs else ""
            print(f"{make.__name__:16}{count:10}{seconds:9.3f}{peak / count:12.0f}{peer}")


if __name__ == "__main__":
    main()
