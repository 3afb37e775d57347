#!/usr/bin/env python3
"""Writes a benchmark scene whose bodies are placed by the benchmark's own random numbers.

The scenes are defined with y up, so that other engines can be given the same numbers. Here they
are turned a quarter about x: (x, y, z) becomes (x, -z, y).

    scripts/bench_scene.py pile > configs/bench/pile.yaml
    scripts/bench_scene.py pile --bodies 40000 > large_pile.yaml
"""

import argparse
import math
from collections.abc import Iterator, Sequence

PILE_BODIES = 4000


class Random:
    """The linear congruential generator that defines the scenes."""

    def __init__(self) -> None:
        self._state = 1

    def signed(self) -> float:
        self._state = (1664525 * self._state + 1013904223) % 2**32
        return 2 * (self._state >> 8) / 2**24 - 1

    def rotation(self) -> list[float]:
        """Not normalised, since kiln does that."""
        x, y, z, w = (self.signed() for _ in range(4))
        return [x, -z, y, w]


def listed(numbers: Sequence[float]) -> str:
    """Rounds to micrometres."""
    return "[" + ",".join(f"{round(number, 6) + 0:.10g}" for number in numbers) + "]"


def z_up(x: float, y: float, z: float) -> str:
    return listed([x, -z, y])


def header(what: str, command: str, steps: int) -> Iterator[str]:
    yield f"# {what}"
    yield f"# Written by scripts/bench_scene.py {command}"
    yield f"steps: {steps}"
    yield "solver: {sleep: false}"
    yield "record: {contacts: false}"


def static_box(name: str, size: Sequence[float], position: str) -> str:
    shape = f"{{type: box, size: {listed(size)}}}"
    return f"  {name}: {{type: static, shape: {shape}, position: {position}}}"


def ground(side: float = 100) -> Iterator[str]:
    yield "bodies:"
    yield static_box("ground", [side, side, 2], z_up(0, -1, 0))


def prism(sides: int) -> str:
    angles = [2 * math.pi * j / sides for j in range(sides)]
    points = (z_up(0.25 * math.cos(a), y, 0.25 * math.sin(a)) for a in angles for y in (0.2, -0.2))
    return f"{{type: hull, points: [{', '.join(points)}]}}"


def pile(bodies: int) -> Iterator[str]:
    """More bodies widen the floor, and leave the pile as high."""
    side = max(1, round(16 * math.sqrt(bodies / PILE_BODIES)))
    option = "" if bodies == PILE_BODIES else f" --bodies {bodies}"
    yield from header(f"{bodies} mixed shapes fall into a pit.", "pile" + option, 600)
    yield "x-shapes:"
    yield "  - &s {type: sphere, radius: 0.25}"
    yield "  - &b {type: box, size: [0.5,0.3,0.4]}"
    yield "  - &c {type: capsule, radius: 0.15, length: 0.3}"
    yield from (f"  - &p{sides} {prism(sides)}" for sides in range(4, 9))

    wall = 0.375 * side + 0.75
    yield from ground(max(100, 2 * wall + 1))
    for name, sign in (("east", 1), ("west", -1)):
        yield static_box(name, [1, 2 * wall + 1, 20], z_up(sign * wall, 10, 0))
    for name, sign in (("south", 1), ("north", -1)):
        yield static_box(name, [2 * wall + 1, 1, 20], z_up(0, 10, sign * wall))

    random = Random()
    middle = (side - 1) / 2
    for i in range(bodies):
        a, c, b = i % side, i // side % side, i // side**2
        x = 0.75 * (a - middle) + 0.02 * random.signed()
        z = 0.75 * (c - middle) + 0.02 * random.signed()
        shape = ("s", "b", "c", f"p{4 + i // 4 % 5}")[(a + b + c) % 4]
        pose = f"position: {z_up(x, 0.5 + 0.75 * b, z)}, orientation: {listed(random.rotation())}"
        yield f"  b{i}: {{shape: *{shape}, {pose}}}"


def offset_stack() -> Iterator[str]:
    yield from header("A stack of 20 cubes, each up to 2 cm off centre.", "offset_stack", 600)
    yield "x-cube: &cube {type: box, size: 1}"
    yield from ground()
    random = Random()
    for i in range(20):
        u, v = random.signed(), random.signed()
        yield f"  cube{i}: {{shape: *cube, position: {z_up(0.02 * u, i + 0.5, 0.02 * v)}}}"


def batch_one_world() -> Iterator[str]:
    yield from header("1024 groups of 8 cubes fall on one ground.", "batch_one_world", 240)
    yield "x-cube: &cube {type: box, size: 0.5}"
    yield from ground(400)
    random = Random()
    for group in range(1024):
        for i in range(8):
            x = 10 * (group % 32 - 15.5) + 0.2 * random.signed()
            z = 10 * (group // 32 - 15.5) + 0.2 * random.signed()
            position = z_up(x, 0.5 + 0.9 * i, z)
            pose = f"position: {position}, orientation: {listed(random.rotation())}"
            yield f"  cube{8 * group + i}: {{shape: *cube, {pose}}}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scene", choices=["pile", "offset_stack", "batch_one_world"])
    parser.add_argument("--bodies", type=int, default=PILE_BODIES, help="in the pile")
    arguments = parser.parse_args()
    if arguments.bodies < 1:
        parser.error("--bodies must be at least 1")
    scenes = {
        "pile": pile(arguments.bodies),
        "offset_stack": offset_stack(),
        "batch_one_world": batch_one_world(),
    }
    print("\n".join(scenes[arguments.scene]))


if __name__ == "__main__":
    main()
