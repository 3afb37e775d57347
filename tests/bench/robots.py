"""Robots beside MuJoCo: a passive swing, and the speed of 1,024 standing quadrupeds on one thread.

Run it with a Python that has conda-forge's `mujoco-python` 3.12, `numpy` and `h5py`. It reads the
Panda and the Solo 12 from ../shared/robots, or from the folder that it is given.
"""

import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

# Neither has types, and MuJoCo is no Debian package.
h5py = importlib.import_module("h5py")
mujoco = importlib.import_module("mujoco")
rollout = importlib.import_module("mujoco.rollout")

ROOT = Path(__file__).resolve().parents[2]
KILN = os.environ.get("KILN", str(ROOT / "build" / "kiln"))
ROBOTS = Path(sys.argv[1] if len(sys.argv) > 1 else ROOT.parent / "shared" / "robots").resolve()
PANDA, SOLO = ROBOTS / "panda" / "panda.urdf", ROBOTS / "solo12" / "solo12.urdf"

SWINGS = {
    "Falling from the pose of reference.tsv": ([0.3, -0.6, 0.4, -2.0, 0.5, 1.4, 0.7], -9.81),
    "Hanging from the ceiling": ([0.3, 0.4, 0.2, -0.6, 0.2, 2.4, 0.7], 9.81),
}
FINGERS = [0.02, 0.02]
STANCE = [0.0, 0.8, -1.6] * 2 + [0.0, -0.8, 1.6] * 2
HEIGHT, STIFFNESS, DAMPING = 0.24, 20.0, 0.5
ENVS, STEPS, DT = 1024, 250, 0.002


def run_kiln(scene: dict[str, Any], output: Path) -> Any:
    command = [KILN, "simulate", "-", "-o", str(output), "--threads", "1", "--report", "-"]
    text = json.dumps(scene).encode()
    return json.loads(subprocess.run(command, input=text, capture_output=True, check=True).stdout)


def mujoco_spec(urdf: Path, dt: float) -> Any:
    text = re.sub(r"<visual>.*?</visual>", "", urdf.read_text(encoding="utf-8"), flags=re.S)
    spec = mujoco.MjSpec.from_string(text.replace('filename="', f'filename="{urdf.parent}/'))
    spec.strippath = False
    spec.option.timestep = dt
    return spec


def swing_difference(output: Path, start: list[float], gravity: float, integrator: str) -> float:
    """The largest difference in an arm joint over one second [rad].

    Contacts and the arm's limits are off on both sides, since MuJoCo's are soft. So are the URDF's
    velocity limits, which MuJoCo ignores.
    """
    spec = mujoco_spec(PANDA, 1e-3)
    spec.option.gravity = [0, 0, gravity]
    spec.option.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{integrator.upper()}")
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    joints: dict[str, Any] = {}
    for joint, position in zip(spec.joints, start + FINGERS):
        if "finger" not in joint.name:
            joint.range = [-1e3, 1e3]
        limits = {"limits": list(joint.range), "max_velocity": 1e6}
        joints[joint.name] = {"position": position, **limits}
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qpos = start + FINGERS
    expected = [data.qpos.copy()]
    for _ in range(1000):
        mujoco.mj_step(model, data)
        expected.append(data.qpos.copy())

    arm = {"urdf": str(PANDA), "fixed": True, "self_collision": False, "mimic": False}
    scene = {"dt": 1e-3, "steps": 1000, "gravity": [0, 0, gravity]}
    run_kiln({**scene, "robots": {"arm": {**arm, "joints": joints}}}, output)
    with h5py.File(output) as run:
        return float(np.abs(run["robots/arm/position"][:] - expected)[:, :7].max())


def standing_mujoco_model() -> Any:
    spec = mujoco_spec(SOLO, DT)
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    for joint in spec.joints:
        drive = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        drive.set_to_position(kp=STIFFNESS, kv=DAMPING)
    spec.body("base_link").add_freejoint()
    # These hulls always overlap. kiln leaves them out, and they would slow MuJoCo several times.
    for leg in ("FL", "FR", "HL", "HR"):
        spec.add_exclude(bodyname1="base_link", bodyname2=f"{leg}_UPPER_LEG")
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    return spec.compile()


def time_mujoco(model: Any) -> tuple[float, float]:
    """The CPU seconds of its own C loop over all robots, and the height that the last ends at."""
    start = np.concatenate([[0, 0, 0, HEIGHT, 1, 0, 0, 0], STANCE, np.zeros(model.nv)])
    data, targets = mujoco.MjData(model), np.tile(STANCE, (1, STEPS, 1))
    began = time.process_time()
    states, _ = rollout.rollout(model, data, np.tile(start, (ENVS, 1)), targets)
    return time.process_time() - began, float(states[-1, -1, 3])


def time_kiln(model: Any, solver: str, output: Path) -> tuple[float, float]:
    """The CPU seconds of the whole command, with cooking and writing, and the last height."""
    drive = {"stiffness": STIFFNESS, "damping": DAMPING}
    joints = {
        model.joint(i + 1).name: {"position": angle, "drive": drive}
        for i, angle in enumerate(STANCE)
    }
    scene = {
        "episodes": ENVS,
        "dt": DT,
        "steps": STEPS,
        "solver": {"type": solver, "sleep": False},
        "record": {"every": 0, "contacts": False},
        "bodies": {"ground": {"type": "static", "shape": "plane"}},
        "robots": {"dog": {"urdf": str(SOLO), "position": [0, 0, HEIGHT], "joints": joints}},
    }
    before = os.times()
    run_kiln(scene, output)
    after = os.times()
    seconds = after.children_user + after.children_system
    seconds -= before.children_user + before.children_system
    with h5py.File(output) as run:
        return seconds, float(run["bodies/position"][-1, 1, 2])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "run.h5"
        for name, (start, gravity) in SWINGS.items():
            for integrator in ("Euler", "RK4"):
                difference = swing_difference(output, start, gravity, integrator)
                print(f"{name}, against {integrator}: {difference:.1e} rad")
        model = standing_mujoco_model()
        peer = time_mujoco(model)
        print("| Engine | Robot steps a second | Times MuJoCo | Height [m] |\n|---|---|---|---|")
        own = [(f"kiln, {solver}", time_kiln(model, solver, output)) for solver in ("auto", "tgs")]
        for name, (seconds, height) in [("MuJoCo", peer), *own]:
            rate = ENVS * STEPS / seconds
            print(f"| {name} | {rate:,.0f} | {peer[0] / seconds:.2f} | {height:.4f} |")


if __name__ == "__main__":
    main()
