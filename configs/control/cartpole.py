"""A controller for cartpole.yaml. docs/control.md gives the protocol."""

import json
import math
import sys
from typing import TypedDict


class Question(TypedDict):
    episode: int
    step: int
    time: float
    end: str | None
    observations: dict[str, list[float]]


class Answer(TypedDict):
    actions: dict[str, list[float]]
    reward: float
    done: bool


def decide(question: Question) -> Answer:
    seen = question["observations"]
    (place,) = seen["bodies.cart.position.x"]
    (speed,) = seen["bodies.cart.velocity.x"]
    lean = 2 * math.asin(seen["bodies.pole.orientation.y"][0])
    (lean_rate,) = seen["sensors.imu.angular_velocity.y"]
    push = 50 * lean + 11 * lean_rate + 3 * place + 5 * speed
    reward = math.cos(lean) if question["step"] > 0 else 0
    return {"actions": {"push": [push]}, "reward": reward, "done": abs(lean) > 0.5}


def main() -> None:
    sys.stdin.readline()  # The greeting, which lists the observations and actions.
    print(json.dumps({"stateless": True}), flush=True)
    for line in sys.stdin:
        print(json.dumps([decide(question) for question in json.loads(line)]), flush=True)


if __name__ == "__main__":
    main()
