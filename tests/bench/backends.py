"""Times the benchmark scenes on a GPU and on several thread counts, and compares their hashes.

A time is the wall seconds of stepping, reading frames and writing the recording. It leaves out
`seconds.setup`, which loads the scene and starts the GPU.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
KILN = os.environ.get("KILN", str(ROOT / "build" / "kiln"))
TGS, UNRECORDED = "solver.type=tgs", "record.every=0"


@dataclass
class Case:
    scene: str
    sets: tuple[str, ...] = ()
    pile_bodies: int = 0  # If set, scripts/bench_scene.py writes the scene.


CASES = {
    "cartpoles": Case("cartpoles"),
    "cartpoles_tgs": Case("cartpoles", (TGS,)),
    "quadrupeds": Case("quadrupeds", ("steps=40",)),
    "quadrupeds_tgs": Case("quadrupeds", (TGS,)),
    "batch": Case("batch"),
    "batch_tgs": Case("batch", (TGS,)),
    "chains": Case("chains", (UNRECORDED, "steps=120")),
    "chains_tgs": Case("chains", (UNRECORDED, TGS)),
    "pyramid_tgs": Case("pyramid", (UNRECORDED, TGS)),
    "pile_tgs": Case("pile", (UNRECORDED, TGS)),
    "large_pile_tgs": Case("pile", (UNRECORDED, TGS, "steps=120"), pile_bodies=100_000),
    "cloth": Case("cloth"),
    "beam": Case("beam"),
    "dam_break": Case("dam_break", ("steps=15",)),
    "walls": Case("walls", ("steps=20",)),
}


def scene_file(case: Case, folder: Path) -> Path:
    if not case.pile_bodies:
        return ROOT / "configs" / "bench" / f"{case.scene}.yaml"
    path = folder / "scene.yaml"
    command = [sys.executable, str(ROOT / "scripts" / "bench_scene.py"), case.scene]
    path.write_bytes(subprocess.check_output([*command, "--bodies", str(case.pile_bodies)]))
    return path


def run(case: Case, scene: Path, column: str, folder: Path, limit: float) -> Any:
    """The report, or None if the run took over `limit` seconds."""
    backend = ["cuda"] if column == "cuda" else ["cpu", "--threads", column]
    with tempfile.TemporaryDirectory(dir=folder) as output:
        command = [KILN, "simulate", str(scene), "-o", f"{output}/run.h5", "--report", "-"]
        command += ["--backend", *backend, *(f"--set={change}" for change in case.sets)]
        try:
            done = subprocess.run(command, capture_output=True, timeout=limit, check=False)
        except subprocess.TimeoutExpired:
            return None
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)}\n{done.stderr.decode()}")
    return json.loads(done.stdout)


def seconds(report: Any) -> str:
    if report is None:
        return "too slow"
    return f"{sum(report['seconds'][part] for part in ('step', 'copy', 'write')):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--on", default="1,2,4,8,16,cuda", help="thread counts, and cuda")
    parser.add_argument("--limit", type=float, default=120, help="seconds for one run")
    parser.add_argument("--reports", type=Path, help="append every report to this file")
    options = parser.parse_args()

    columns, differing = options.on.split(","), []
    print(f"{'':16}" + "".join(f"{column:>10}" for column in columns) + "  hash", flush=True)
    for name in options.cases:
        with tempfile.TemporaryDirectory() as folder:
            case = CASES[name]
            scene = scene_file(case, Path(folder))
            reports = [run(case, scene, column, Path(folder), options.limit) for column in columns]
        hashes = sorted({report["hash"] for report in reports if report})
        times = "".join(f"{seconds(report):>10}" for report in reports)
        print(f"{name:16}{times}  {' != '.join(hashes)}", flush=True)
        differing += [name] if len(hashes) > 1 else []
        if options.reports:
            with options.reports.open("a", encoding="utf-8") as file:
                print(json.dumps({"case": name, **dict(zip(columns, reports))}), file=file)
    if differing:
        sys.exit(f"The hashes differ for {', '.join(differing)}")


if __name__ == "__main__":
    main()
