"""--resume and merge go by content, and a dataset can be extended."""

import os
import resource

import h5py
from controlled_runs import CONTROLLED, PUSHED, PYTHON, answering
from harness import KilnTest
from run_scenes import DROP, edited, flip_last_bit, flip_on_disk

POLICY = """
import json, sys
open("policy.log", "a").write("started\\n")
input(); print("{}", flush=True)
for line in sys.stdin:
    questions = json.loads(line)
    assert all(q["episode"] != %d for q in questions)
    print(json.dumps([{"actions": {"push": 1}} for _ in questions]), flush=True)
"""


class ResumingTest(KilnTest):
    def same(self, a, b):
        self.assertTrue((self.folder / a).read_bytes() == (self.folder / b).read_bytes())

    def cut_short(self, *command, size=600_000):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        self.kiln(*command, "--envs", 1, code=4, preexec_fn=limit)

    def drop(self, episodes, output="run.h5"):
        self.write("drop.yaml", DROP)
        return ("simulate", "drop.yaml", "--set", f"episodes={episodes}", "-o", output)

    def test_a_fresh_run_keeps_the_journal_that_was_there(self):
        self.cut_short(*self.drop(40))
        journal = (self.folder / "run.h5.part").read_bytes()
        self.assertIn("kept as run.h5.part.bak", self.kiln(*self.drop(40)).stderr)
        self.assertTrue((self.folder / "run.h5.part.bak").read_bytes() == journal)
        (self.folder / "run.h5.part.bak").rename(self.folder / "again.h5.part")
        report = self.report(*self.drop(40, "again.h5"), "--resume")
        self.assertGreater(report["resumed"]["episodes"], 0)
        self.same("run.h5", "again.h5")

    def test_another_shards_journal_is_refused(self):
        self.cut_short(*self.drop(80), "--shard", "0/2")
        self.refused(*self.drop(80), "--shard", "1/2", saying="different shard")
        self.assertTrue((self.folder / "run.h5.part").exists())

    def test_more_episodes_extend_a_recording_to_the_bytes_of_one_run(self):
        self.kiln(*self.drop(60, "whole.h5"))
        self.kiln(*self.drop(3))
        report = self.report(*self.drop(5), "--resume")
        self.assertEqual((report["resumed"]["episodes"], report["episodes"]), (3, 5))
        self.cut_short(*self.drop(50), "--resume")
        self.cut_short(*self.drop(60), "--resume", size=900_000)
        self.assertEqual(self.report("inspect", "run.h5.part")["scene_episodes"], 60)
        self.assertGreater(self.report(*self.drop(60), "--resume")["resumed"]["episodes"], 5)
        self.same("run.h5", "whole.h5")
        self.refused(*self.drop(59), "--resume", saying="episodes: 60")

    def test_a_finished_run_exits_as_it_did(self):
        for code, change in {
            1: "expect={high: {value: bodies.ball.position.z, above: 9}}",
            3: "bodies.ball.velocity.x=1e30",
        }.items():
            command = (*self.drop(2, f"{code}.h5"), "--set", change, "--resume")
            self.kiln(*command, code=code)
            self.assertIn("complete already", self.kiln(*command, code=code).stderr)
        self.kiln(*command, "--max-invalid", 2)

    def test_a_shard_is_not_extended(self):
        self.kiln(*self.drop(4), "--shard", "0/2")
        self.refused(*self.drop(8), "--shard", "0/2", "--resume", saying="different run")

    def test_a_damaged_shard_is_made_again(self):
        shard = (*self.drop(4, "bad.h5"), "--shard", "0/2", "--resume")
        self.kiln(*self.drop(4, "s{shard}.h5"), "--shard", "0/2")
        self.kiln(*self.drop(4, "s{shard}.h5"), "--shard", "1/2")
        good = self.folder / "s0.h5"

        def edit():
            with edited(good, "bad.h5") as run:
                flip_last_bit(run["bodies/position"], (9, 1, 2))

        flip_on_disk(good, "bad.h5", "bodies/position", (9, 1, 2))
        self.refused("merge", "bad.h5", "s1.h5", "-o", "all.h5", saying="simulate --resume")
        for damage in (lambda: None, edit, lambda: self.write("bad.h5", good.read_bytes()[:9000])):
            damage()
            self.assertIn("made again", self.kiln(*shard).stderr)
            self.same("bad.h5", "s0.h5")
        self.assertIn("complete already", self.kiln(*shard).stderr)

    def test_action_files_are_compared_by_content(self):
        self.write("a.yaml", PUSHED % "push.csv")
        self.write("b.yaml", PUSHED % "moved/it.csv")
        for name in ("push.csv", "moved/it.csv"):
            self.write(name, "1\n2\n3\n4\n5\n6\n")
        first = ("simulate", "a.yaml", "--shard", "0/2", "-o", "s0.h5", "--resume")
        self.kiln(*first)
        self.kiln("simulate", "b.yaml", "--shard", "1/2", "-o", "s1.h5")
        self.kiln("merge", "s1.h5", "s0.h5", "-o", "all.h5")
        self.kiln("simulate", "a.yaml", "-o", "whole.h5")
        self.same("all.h5", "whole.h5")

        self.write("push.csv", "1\n2\n3\n4\n5\n7\n")
        self.refused(*first, saying="the file of action 'push' differs")
        self.kiln("simulate", "a.yaml", "--shard", "1/2", "-o", "s1.h5")
        self.refused("merge", "s0.h5", "s1.h5", saying="the file of action 'push' differs")

    def test_so_are_the_files_that_they_link_to(self):
        def save(value):
            with h5py.File(self.folder / "rows.h5", "w") as file:
                file["rows"] = [[value]] * 6

        save(1.0)
        with h5py.File(self.folder / "push.h5", "w") as file:
            file["push"] = h5py.ExternalLink("rows.h5", "rows")
        self.write("a.yaml", PUSHED % "push.h5")
        self.refused("simulate", "a.yaml", "--force", "-o", "rows.h5", saying="replace an input")
        self.kiln("simulate", "a.yaml", "-o", "a.h5")
        save(2.0)
        self.refused("simulate", "a.yaml", "-o", "a.h5", "--resume", saying="'push' differs")

    def controlled(self, *more, arguments=""):
        self.write("a.yaml", CONTROLLED)
        command = f"{PYTHON} policy.py --log policy.log {arguments} 2>> errors.txt"
        return ("simulate", "a.yaml", "--envs", 1, "--controller", command, *more)

    def test_a_finished_run_is_not_taken_for_another_controllers(self):
        self.write("policy.py", POLICY % -1)
        resume = ("-o", "a.h5", "--resume")
        self.kiln(*self.controlled(*resume))
        self.assertIn("complete already", self.kiln(*self.controlled(*resume)).stderr)
        self.refused(*self.controlled(*resume, arguments="--gain 2"), saying="command differs")
        self.write("policy.py", POLICY % -2)
        self.refused(*self.controlled(*resume), saying="controller's files differ")
        self.assertEqual(self.report(*self.controlled(*resume, "--force"))["backup"], "a.h5.bak")

    def test_a_controllers_files_are_found_however_it_names_them(self):
        self.write("a.yaml", CONTROLLED)
        env = {**os.environ, "POL": "pol", "HOME": str(self.folder), "RUN": f"{PYTHON} pol/p.py"}
        for name in ("pol/p.py", "pol/__main__.py"):
            self.write(name, "import os, gains\n" + POLICY % -1)
        for name in ("pol/gains.py", "gains.py", "weights/deep/w.bin"):
            self.write(name, "x = 1\n")
        cases = {
            f"cd pol && {PYTHON} p.py": "pol/p.py",
            f"{PYTHON} $PWD/pol/p.py": "pol/p.py",
            f'{PYTHON} "$(pwd)/${{POL}}/p.py"': "pol/p.py",
            f"{PYTHON} ~/pol/p.py": "pol/p.py",
            f"P=pol; {PYTHON} $P/p.py": "pol/p.py",
            'sh -c "$RUN"': "pol/p.py",
            f"{PYTHON} pol/p.py": "pol/gains.py",
            f"{PYTHON} -m pol": "pol/__main__.py",
            f"PYTHONPATH=pol {PYTHON} -m p": "pol/p.py",
            f"{PYTHON} pol/p.py --checkpoint=weights": "weights/deep/w.bin",
            f"{PYTHON} pol/p.py weights/deep/*.bin": "weights/deep/w.bin",
        }
        for number, (controller, name) in enumerate(cases.items()):
            with self.subTest(controller):
                # The outputs lie among the controller's files, and are not taken for them.
                run = ("simulate", "a.yaml", "--controller", controller, "--resume")
                run += ("-o", f"weights/{number}.h5", "--report", "weights/report.json")
                self.kiln(*run, env=env)
                self.assertIn("no other file was compared", self.kiln(*run, env=env).stderr)
                self.refused(*run[:-1], name, "--force", env=env, saying="replace an input")
                self.write(name, (self.folder / name).read_text() + "# Edited.\n")
                self.refused(*run, env=env, saying="controller's files differ")

    def test_a_controller_with_no_file_is_warned_of(self):
        self.write("a.yaml", CONTROLLED)
        run = ("simulate", "a.yaml", *answering("{'actions': {'push': 1}}"), "-o", "a.h5")
        self.assertEqual(self.report(*run, "--resume")["warnings"], [])
        (warning,) = self.report(*run, "--resume")["warnings"]
        self.assertIn("only its command was compared", warning)

    def test_episodes_of_two_controllers_are_joined_only_by_force(self):
        self.write("policy.py", POLICY % 2)
        self.kiln(*self.controlled("-o", "s0.h5", "--shard", "0/2"))
        self.refused(*self.controlled("-o", "a.h5"), saying="keeps 2 finished episodes")
        self.write("policy.py", POLICY % -1)
        self.refused(*self.controlled("-o", "a.h5", "--resume"), saying="add --force")
        report = self.report(*self.controlled("-o", "a.h5", "--resume", "--force"))
        self.assertEqual(report["resumed"]["episodes"], 2)

        self.kiln(*self.controlled("-o", "s1.h5", "--shard", "1/2"))
        self.refused("merge", "s0.h5", "s1.h5", saying="controller's files differ")
        self.kiln("merge", "s0.h5", "s1.h5", "--force")
        self.kiln(*self.controlled("-o", "s0.h5", "--shard", "0/2"))
        self.kiln("merge", "s0.h5", "s1.h5", "-o", "merged.h5")
        self.same("merged.h5", "a.h5")
