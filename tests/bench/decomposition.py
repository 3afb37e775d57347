"""Convex decomposition beside CoACD, at the hull count that CoACD's defaults give, on one thread.

Needs the Python packages coacd, numpy and scipy (all on conda-forge), and closed OBJ meshes.
"""

import argparse
import json
import os
import resource
import subprocess
import time
from pathlib import Path
from typing import Any

KILN = os.environ.get("KILN", str(Path(__file__).resolve().parents[2] / "build" / "kiln"))


def read_obj(path: Path) -> tuple[list[list[float]], list[list[int]]]:
    rows = [row for line in path.read_text().splitlines() if (row := line.split())]
    vertices = [[float(x) for x in row[1:4]] for row in rows if row[0] == "v"]
    faces = [[int(c.split("/")[0]) - 1 for c in row[1:]] for row in rows if row[0] == "f"]
    return vertices, [[f[0], f[k - 1], f[k]] for f in faces for k in range(2, len(f))]


def run_coacd(path: Path) -> dict[str, Any]:
    os.environ["OMP_NUM_THREADS"] = "1"  # Read when the library loads.
    import coacd
    import numpy
    from scipy.spatial import ConvexHull

    coacd.set_log_level("error")
    vertices, triangles = read_obj(path)
    mesh = coacd.Mesh(numpy.array(vertices), numpy.array(triangles))
    start = time.process_time()
    parts = coacd.run_coacd(mesh, seed=0)
    seconds = time.process_time() - start
    return {
        "seconds": seconds,
        "hulls": len(parts),
        "volume": sum(ConvexHull(points).volume for points, _ in parts),
        "vertices": max(len(points) for points, _ in parts),
    }


def run_kiln(path: Path, hulls: int) -> tuple[dict[str, Any], float]:
    command = [KILN, "cook", str(path), "--hulls", str(hulls), "--threads", "1"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [*command, "-o", os.devnull, "--report", "-"], capture_output=True, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return json.loads(done.stdout), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="+", type=Path)
    parser.add_argument("--keep", type=Path, help="a JSON file that keeps CoACD's slow results")
    arguments = parser.parse_args()

    keep = arguments.keep
    peers = json.loads(keep.read_text()) if keep and keep.exists() else {}
    for path in arguments.meshes:
        if path.name not in peers:
            peers[path.name] = run_coacd(path)
            if keep:
                keep.write_text(json.dumps(peers, indent=1))

    print("| Mesh | Hulls | CoACD volume | kiln volume | Ratio | CoACD s | kiln s | Faster |")
    print("|---|---|---|---|---|---|---|---|")
    for path in arguments.meshes:
        peer = peers[path.name]
        report, seconds = run_kiln(path, peer["hulls"])
        solid, ours = report["mesh"]["volume"], report["hulls"]["volume"]
        print(
            f"| {path.name} | {peer['hulls']} | {peer['volume'] / solid:.3f} | {ours / solid:.3f} "
            f"| {ours / peer['volume']:.3f} | {peer['seconds']:.1f} | {seconds:.2f} "
            f"| {peer['seconds'] / seconds:.0f}x |"
        )


if __name__ == "__main__":
    main()
