"""A ball that is pushed along one axis, by a file or by a controller."""

import shlex
import sys

PYTHON = f"{shlex.quote(sys.executable)} -S"

BALL = """
steps: 12
episodes: 4
gravity: [0, 0, 0]
bodies: {ball: {shape: {type: sphere, radius: 0.1}, mass: 1}}
control: {decimation: 2}
"""
CONTROLLED = BALL + "actions: {push: {input: bodies.ball.force.x}}\n"
PUSHED = BALL + "actions: {push: {input: bodies.ball.force.x, file: %s}}\n"

# Its argument is a Python expression of the question `q`, which gives the answer.
ANSWERER = """
import json, sys
input(); print("{}", flush=True)
for line in sys.stdin:
    print(json.dumps([eval(sys.argv[1]) for q in json.loads(line)]), flush=True)
"""


def answering(expression):
    return ("--controller", f"{PYTHON} -c {shlex.quote(ANSWERER)} {shlex.quote(expression)}")
