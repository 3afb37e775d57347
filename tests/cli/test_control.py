"""Actions from files and controllers, and their recording."""

import json
import shlex
import signal
import subprocess
import time

import h5py
import numpy as np
from controlled_runs import PYTHON
from harness import KILN, ROOT, KilnTest

# With no gravity and a mass of 1 kg, each step adds force times dt to the velocity.
SLED = """
steps: 12
dt: 0.125
episodes: 3
gravity: [0, 0, 0]
bodies:
  sled: {shape: {type: sphere, radius: 0.1}, mass: 1, velocity: [0, {uniform: [0, 1]}, 0]}
control: {decimation: 2%s}
actions:
  push: {input: [bodies.sled.force.x, bodies.sled.force.z]%s}
"""
CONTROLLED = SLED % (", observe: [bodies.sled.velocity, time]", ", limits: [-4, 4]")
ROWS = np.array([[k + 1, -0.5 * k] for k in range(6)], dtype="f4")

# It remembers how often each episode has asked. Its arguments are an episode, and what to do there.
CONTROLLER = """
import json, os, sys, time
open("greeting.json", "w").write(sys.stdin.readline())
print(json.dumps({"stateless": True} if "stateless" in sys.argv else {}), flush=True)
asked, log = {}, open("asked.jsonl", "w", buffering=1)
for line in sys.stdin:
    answers = []
    for q in json.loads(line):
        print(json.dumps(q), file=log)
        count = asked[q["episode"]] = asked.get(q["episode"], 0) + 1
        if "stateless" in sys.argv:
            count = q["step"] // 2 + 1
        a = {"actions": {"push": [count, q["observations"]["bodies.sled.velocity"][1]]}}
        a.update(reward=q["step"], done=q["episode"] == 1 and q["step"] == 6)
        answers.append(a)
        if sys.argv[1:] and (q["episode"], q["step"]) == (int(sys.argv[1]), 8):
            exec(sys.argv[2])
    print(json.dumps(answers), flush=True)
"""


class ControlTest(KilnTest):
    def read(self, path, name="a.h5"):
        with h5py.File(self.folder / name) as file:
            return file[path][()]


class Files(ControlTest):
    def run_with(self, name, *more, keys=""):
        self.write("s/a.yaml", SLED % ("", f", file: {name}{keys}"))
        return self.report("simulate", "s/a.yaml", "-o", "a.h5", *more)

    def save(self, name, **datasets):
        (self.folder / "s").mkdir(exist_ok=True)
        with h5py.File(self.folder / "s" / name, "w") as file:
            file.update(datasets)

    def test_every_form_of_the_same_rows_gives_the_same_run(self):
        self.save("a.h5", push=ROWS.astype("f8"))
        wanted = self.run_with("a.h5")["hash"]
        held = np.vstack([[0, 0], ROWS.repeat(2, axis=0)])
        np.testing.assert_array_equal(self.read("actions/push")[13:26], held)
        velocity = self.read("bodies/velocity")[13:26, 0, ::2]
        np.testing.assert_allclose(velocity, held.cumsum(axis=0) * 0.125, atol=1e-6)

        def lines(form):
            return "".join(form.format(*row, k=k, t=k / 4 + 1e-4) for k, row in enumerate(ROWS))

        for text in [
            lines("{},{}\n"),
            "# saved by NumPy\n" + lines("{:.6e}  {:.6e}\n"),
            '\ufeff"x", "z"\r\n' + lines(" {} , {} \r\n") + ",\r\n\r\n",
            ("x\tz\n" + lines("{}\t{}\n")).encode("utf-16"),
            "time;x;z\n" + lines("{t};{};{}\n").replace(".", ","),
            ",0,1\n" + lines("{k},{},{}\n"),
            "episode,x,z\n" + "".join(lines(f"{e},{{}},{{}}\n") for e in range(3)),
        ]:
            with self.subTest(text):
                self.write("s/a.csv", text)
                self.assertEqual(self.run_with("a.csv")["hash"], wanted)
        self.write("s/a.csv", "z,note,x\n" + lines("{1},text,{0}\n"))
        self.assertEqual(self.run_with("a.csv", keys=", columns: [x, z]")["hash"], wanted)
        (self.folder / "a.h5").rename(self.folder / "s" / "run.h5")
        self.assertEqual(self.run_with("run.h5")["hash"], wanted)

    def test_each_episode_takes_its_own_rows_and_replays_without_the_file(self):
        self.save("a.h5", tape=[ROWS[:4] * e for e in range(3)])
        sparse = ("--set", "record={every: 0, channels: [bodies/velocity]}")
        report = self.run_with("a.h5", *sparse, keys=", dataset: /tape")
        self.assertIn("4 of up to 6 decisions", report["warnings"][0])
        gained = (1 + 2 + 3 + 4 + 4 + 4) * 0.25
        np.testing.assert_allclose(self.read("bodies/velocity")[1::2, 0, 0], np.arange(3) * gained)
        (self.folder / "s" / "a.h5").unlink()
        self.kiln("replay", "a.h5")

    def test_a_file_that_does_not_fit_is_refused(self):
        self.save("short.h5", push=[ROWS])
        self.save("wide.h5", push=np.ones((6, 3)))
        self.save("nan.h5", push=ROWS * [1, np.nan])
        self.save("other.h5", tape=ROWS)
        self.write("s/word.csv", "1,2\n3,four\n")
        self.write("s/ragged.csv", "1,2\n\n3\n")
        self.write("s/wide.csv", "1,2,3\n")
        self.write("s/unsorted.csv", "step,x,z\n4,1,1\n2,1,1\n")
        for name, saying in {
            "absent.csv": "a.yaml:10:",
            "short.h5": "has 1 episodes",
            "wide.h5": "shape [6, 3]",
            "nan.h5": "row 0",
            "other.h5": "it has: tape",
            "word.csv": "word.csv:2",
            "ragged.csv": "ragged.csv:3",
            "wide.csv": "is given 3",
            "unsorted.csv": "unsorted.csv:3",
        }.items():
            with self.subTest(name):
                self.write("s/a.yaml", SLED % ("", f", file: {name}"))
                self.refused("simulate", "s/a.yaml", "-o", "a.h5", saying=saying)
        self.refused("simulate", "s/a.yaml", "-o", "s/unsorted.csv", saying="would replace")
        self.refused("simulate", "s/a.yaml", "--dry-run", saying="unsorted.csv:3")


class Controllers(ControlTest):
    def setUp(self):
        super().setUp()
        self.write("a.yaml", CONTROLLED)
        self.write("policy.py", CONTROLLER)

    def command(self, *arguments, output="a.h5"):
        controller = f"{PYTHON} policy.py {shlex.join(map(str, arguments))}"
        return ("simulate", "a.yaml", "--controller", controller, "-o", output)

    def asked(self):
        return [json.loads(line) for line in (self.folder / "asked.jsonl").read_text().splitlines()]

    def test_the_example_balances_its_pole(self):
        folder = ROOT / "configs" / "control"
        controller = f"{PYTHON} {shlex.quote(str(folder / 'cartpole.py'))}"
        run = ("simulate", folder / "cartpole.yaml", "--controller", controller, "-o", "a.h5")
        self.kiln(*run, "--set", "episodes=2")
        self.assertEqual(list(self.read("episodes/status")), [b"truncated"] * 2)

    def test_observations_actions_rewards_and_ends(self):
        self.kiln(*self.command())
        greeting = json.loads((self.folder / "greeting.json").read_text())
        self.assertEqual(greeting["observations"], {"bodies.sled.velocity": 3, "time": 1})
        self.assertEqual(greeting["actions"]["push"]["limits"], [-4, 4])
        self.assertEqual(list(self.read("episodes/offset")), [0, 13, 20, 33])
        self.assertEqual(self.read("episodes/status")[1], b"terminated")
        self.assertEqual(self.read("episodes/reason")[1], b"controller")
        pushes = [0, 1, 1, 2, 2, 3, 3] + [4] * 6
        self.assertEqual(list(self.read("actions/push")[:13, 0]), pushes)
        self.assertEqual(list(self.read("control/reward")[13:20]), [0, 0, 2, 0, 4, 0, 6])
        self.assertEqual(list(self.read("control/return")[[12, 19]]), [42, 12])
        first = [q for q in self.asked() if q["episode"] == 0]
        self.assertEqual([q["end"] for q in first], [None] * 6 + ["truncated"])
        seen = [q["observations"]["bodies.sled.velocity"] for q in first]
        np.testing.assert_array_equal(seen, self.read("bodies/velocity")[:13:2, 0])

    def test_a_sparse_recording_replays_merges_and_resumes_with_no_controller(self):
        whole = self.report(*self.command(), "--envs", 1)["hash"]
        self.assertEqual(self.report(*self.command(), "--backend", "check")["hash"], whole)
        sparse = ("--set", "record={every: 0, checkpoint_every: 5, channels: [bodies/position]}")
        self.kiln(*self.command(), *sparse)
        for shard in ["0/2", "1/2"]:
            self.kiln(*self.command(output="s{shard}.h5"), *sparse, "--shard", shard)
        self.kiln("merge", "s0.h5", "s1.h5", "-o", "merged.h5")
        self.kiln("diff", "a.h5", "merged.h5")
        self.kiln("replay", "merged.h5", "--from", 5)
        self.kiln("replay", "merged.h5", "--episode", 2, "--from", 10, "-o", "tail.h5")
        self.assertEqual(self.report("replay", "merged.h5", "-o", "full.h5")["hash"], whole)
        self.kiln("replay", "full.h5", "--episode", 1)
        self.kiln("simulate", "a.yaml", *sparse, "-o", "a.h5", "--resume")
        with h5py.File(self.folder / "a.h5", "r+") as file:
            file["decisions/values"][3, 0] = -1
        self.kiln("replay", "a.h5", code=1)

    def test_a_failing_controller_ends_the_run_and_finished_episodes_are_kept(self):
        wanted = self.report(*self.command(output="whole.h5"))["hash"]
        saved = ("--envs", 1, "--set", "record.checkpoint_every=3")
        for fault, saying in {
            "sys.exit(7)": "exited with code 7 before it answered step 8 of episode 2",
            "print('loss 0.3', flush=True); time.sleep(60)": "'loss 0.3', which is not JSON",
            "a['actions']['push'][0] = 'one'": "what is no number",
            "a['actions']['push'] = 1": "a list of 1, not of 2",
            "del a['actions']": "lacks the action 'push'",
            "a['rewrad'] = 1": "did you mean 'reward'",
            "answers.append(a)": "not a list of 1",
            "os.write(1, b'[{}]\\n[{}]\\n')": "more lines",
        }.items():
            with self.subTest(fault):
                done = self.refused(*self.command(2, fault), *saved, saying=saying)
                self.assertIn("a.h5.part keeps 2 finished episodes", done.stderr)
        self.assertFalse((self.folder / "a.h5").exists())
        self.kiln("replay", "a.h5.part", "--episode", 1)
        self.assertEqual(self.report(*self.command(), *saved, "--resume")["hash"], wanted)
        self.assertEqual([(q["episode"], q["step"]) for q in self.asked()[:1]], [(2, 0)])

    def test_a_controller_that_hangs_or_never_starts(self):
        run = ("simulate", "a.yaml", "-o", "a.h5")
        late = ("--controller", "sleep 60", "--controller-timeout", 0.1)
        self.refused(*run, *late, saying="did not answer the greeting within 0.1 s")
        self.refused(*run, "--controller", "./absent", saying="exited with code 127")
        self.refused(*run, "--controller", "cat", saying="answer the first line with {}")
        self.refused(*run, saying="a.yaml:10:3: error: action 'push' comes from a controller")
        self.assertEqual(sorted(p.name for p in self.folder.iterdir()), ["a.yaml", "policy.py"])

    def test_a_stateless_controller_goes_on_from_where_a_signal_stopped_it(self):
        sparse = ("--envs", 1, "--set", "record.every=0")
        wanted = self.report(*self.command(9, "", "stateless", output="b.h5"), *sparse)["hash"]
        wait = "open('waiting', 'w')\nwhile os.path.exists('waiting'): time.sleep(0.01)"
        command = [KILN, *map(str, self.command(2, wait, "stateless") + sparse)]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as run:
            while not (self.folder / "waiting").exists() and run.poll() is None:
                time.sleep(0.01)
            run.send_signal(signal.SIGINT)
            time.sleep(0.05)
            (self.folder / "waiting").unlink()
        self.assertEqual(run.returncode, 130)
        resumed = self.report(*self.command(9, "", "stateless"), *sparse, "--resume")
        self.assertEqual(resumed["hash"], wanted)
        self.assertEqual([q["step"] for q in self.asked()], [10, 12])
        self.kiln("replay", "a.h5")
