"""Steers control.yaml's rover, and rewards each decision."""

import json
import sys

sys.stdin.readline()
print("{}", flush=True)
for line in sys.stdin:
    answers = [{"actions": {"steer": [0.1]}, "reward": 0.5} for _ in json.loads(line)]
    print(json.dumps(answers), flush=True)
