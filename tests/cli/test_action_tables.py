"""Tables of actions as spreadsheets, pandas, NumPy and h5py save them."""

import h5py
import numpy as np
from harness import KilnTest
from numpy.testing import assert_allclose, assert_array_equal

SCENE = """\
steps: 3
dt: 0.5
gravity: [0, 0, 0]
bodies:
  b: {shape: {type: sphere, radius: 0.1}, mass: 1}
  arm: {shape: {type: box, size: 0.2}, mass: 1, position: [0, 0, 5]}
  hand: {shape: {type: box, size: 0.2}, mass: 1, position: [0, 0, 9]}
joints:
  elbow_1: {type: hinge, bodies: [world, arm], drive: {stiffness: 1, damping: 1}}
  elbow_1_twist: {type: hinge, bodies: [world, hand], drive: {stiffness: 1, damping: 1}}
actions:
  push: {input: %s, file: table%s}
"""
FORCE = "bodies.b.force"
ONE = "bodies.b.force.x"
TARGETS = "joints.*.drive.target"
ROWS = np.arange(1.0, 10).reshape(3, 3)
BODY = "1,2,3\n4,5,6\n7,8,9\n"


class TableTest(KilnTest):
    def command(self, inputs, keys, *more):
        self.write("a.yaml", SCENE % (inputs, keys and ", " + keys))
        return ("simulate", "a.yaml", "-o", "a.h5", *more)

    def taken(self, inputs=FORCE, keys="", warning=None):
        """The actions of each step of a run, which has that warning or none."""
        warnings = self.report(*self.command(inputs, keys))["warnings"]
        self.assertEqual(len(warnings), warning is not None, warnings)
        self.assertIn(warning or "", "".join(warnings))
        with h5py.File(self.folder / "a.h5") as run:
            return run["actions/push"][1:]

    def refusal(self, saying, inputs=FORCE, keys=""):
        self.refused(*self.command(inputs, keys), saying=saying)


class Csv(TableTest):
    def reads(self, wanted, texts, inputs=FORCE, **more):
        for text in texts:
            with self.subTest(text):
                self.write("table", text)
                assert_allclose(self.taken(inputs, **more).squeeze(), wanted, rtol=1e-6)

    def refuses(self, cases, inputs=FORCE, keys=""):
        for text, saying in cases.items():
            with self.subTest(text):
                self.write("table", text)
                self.refusal(saying, inputs, keys)

    def test_quoted_cells_hold_separators_quotes_and_line_ends(self):
        notes = ['"a, b; c"', '"two\n\n# lines, 4,5,6"', '"say ""go"", 1"']
        noted = "".join(f"{note},{row}\n" for note, row in zip(notes, BODY.split()))
        texts = [
            "note,x,y,z\n" + noted,
            '"a;\nnote","x","y","z"\r\n' + noted.replace("\n", "\r\n"),
            '"1","2","3"\n"4","5","6"\n"7,0","8","9"\n',
            'x,y,z,note\n1,2,3,a 5" bolt\n4,5,6,\n7,8,9,a 6" bolt\n',
        ]
        self.reads(ROWS, texts)
        self.refuses(
            {
                'x,y,z,n\n1,2,3,"open\n4,5,6,"b"\n7,8,9,\n': "table:2: error: a quote",
                'x,y,z,n\n1,2,3,a\n4,5,6,"open\n7,8,9,\n': "table:3: error: a quote",
                'x,y,z,n\n1,2,3,"a\nb"\n4,five,6,\n': "table:4: error: column 2 is 'five'",
            }
        )

    def test_titles_and_other_separators(self):
        table = "x,y,z\n" + BODY
        texts = ["Run 3; left arm\n\n" + table, "Run 3,,\n,,\n" + table, table.replace(",", "|")]
        self.reads(ROWS, texts + ["x [N] y [N] z [N]\n" + BODY.replace(",", "  ")])
        self.reads([1, 2, 3], ["Run 3\n\nf\n1\n  \n2\n3\n"], ONE)

    def test_an_empty_cell_that_is_not_used_does_no_harm(self):
        texts = [
            "x,y,z,note\n1,2,3,start\n4,5,6,\n7,8,9\n",
            "note\tx\ty\tz\n\t1\t2\t3\n\t4\t5\t6\ngo\t7\t8\t9\n",
            "x,y,z,\n1,2,3,\n4,5,6,\n7,8,9,\n,,,\n\n",
            "time,x,y,z\n0,1,2,3\n,,,\n0.5,4,5,6\n1,7,8,9\n",
        ]
        self.reads(ROWS, texts)
        self.reads(ROWS, texts, keys="columns: [x, y, z]")

    def test_an_empty_cell_that_is_used_is_an_error_and_never_shifts_rows(self):
        self.refuses(
            {
                "x,y,z\n1,2,3\n4,,6\n": "table:3: error: column 2 is empty",
                "x,y,z\n1,2,3\n4,5,\n": "table:3: error: column 3 is empty",
                ",2,3\n4,5,6\n": "table:1: error: column 1 is empty",
                "1,2,\n4,5,6\n": "table:1: error: column 3 is empty",
                "x,y,z\n1,2,3\n,,\n7,8,9\n": "table:3: error: this row is empty",
                "NaN,NaN,NaN\n4,5,6\n": "table:1: error: column 1 is 'NaN'",
                "x,y,z,w\n1,2,3,0\n4,6,0\n": "table:3: error: this row has 3 cells",
                "x,y,z,note\n1,2,3,\n4,5,6,500,\n": "table:3: error: this row has 5 cells",
            }
        )
        gaps = {"f\n1\n\n3\n": ":3:", 'f\n1\n""\n3\n': ":3:", "f\n\n2\n": ":2:", "1\n\n3\n": ":2:"}
        self.refuses({text: line + " error: this row is empty" for text, line in gaps.items()}, ONE)
        self.reads([1, 2, 3], ["f\r\r\n1\r\r\n2\r\r\n3\r\r\n", "\n1\n\n# on\n2\n3\n\n"], ONE)

    def test_headings_name_inputs_in_any_order_and_case(self):
        headers = ["z,y,x", "Z,Y,X", "Fz,Fy,Fx", "Force Z,force_y,forceX", "push.z,push.y,push.x"]
        headers.append(",".join(f"{FORCE}.{axis}" for axis in "zyx"))
        self.reads(ROWS[:, ::-1], [f"{header}\n{BODY}" for header in headers])
        self.reads(ROWS, [f"{header}\n{BODY}" for header in ["a,b,c", "a0,a1,a2"]])
        self.reads(ROWS[:, ::-1], ["A,B [N],c\n" + BODY], keys="columns: [C, b, a]")
        self.reads(ROWS[:, 0], ["x,y,z\n" + BODY, "Push,y,z\n" + BODY], ONE, warning="'y', 'z'")
        twisted = ["elbow_1_twist,Elbow 1,z\n" + BODY]
        self.reads(ROWS[:, 1::-1], twisted, TARGETS, warning="under 'z' in its file are not used")
        both = f"[{ONE}, bodies.b.torque.x]"
        self.reads(ROWS[:, :0:-1], ["x,tx,fx\n" + BODY], both, warning="under 'x'")
        self.refuses({"z,b,c\n" + BODY: "'z' names bodies.b.force.z"})
        self.refuses({"x,x,z\n" + BODY: "name the same thing"}, ONE, "columns: [x]")

    def test_a_unit_in_a_heading_is_converted(self):
        timed = ["Time [s],f\n0,5\n1,7\n", "time (ms),f\n0,5\n1000,7\n", "t,f\n0,5\n1,7\n"]
        timed += ["time_ms,push (mN)\n0,5000\n1000,7000\n", "Time/s;Force [kN]\n0;0,005\n1;0,007\n"]
        timed += ["time,f,note\nms,[kN],-\n0,0.005,\n1000,0.007,\n"]
        self.reads([5, 5, 7], timed, ONE)
        angles = ["a [deg],c (\u00b0)\n" + "90,45 deg\n" * 3]
        angles += ["a_deg,c_rad\n" + "90,0.7853982\n" * 3]
        self.reads([[np.pi / 2, np.pi / 4]] * 3, angles, TARGETS)
        self.reads([1, 2, 3], ["q[0]\n1\n2\n3\n", "force (x)\n1\n2\n3\n", "x_cm\n1\n2\n3\n"], ONE)
        self.reads([1, 2, 3], ["f [dyn]\n1\n2\n3\n"], ONE, warning="'dyn' in the heading")
        wrong = {"f [deg]\n1\n": "force.x is in N", "time [frames],f\n0,1\n": "time is in s"}
        self.refuses(wrong, ONE)

    def test_pandas_numbered_header_is_no_action(self):
        reals = "1.0,2.0,3.0\n4.0,5.0,6.0\n7.0,8.0,9.0\n"
        indexed = "".join(f"{k},{row}\n" for k, row in enumerate(BODY.split()))
        self.reads(ROWS, ["0,1,2\n" + reals, ",0,1,2\n" + indexed, "Unnamed: 0,a,c,d\n" + indexed])
        self.reads(ROWS, ["0,1,2\n" + BODY], warning="taken as a header")
        self.reads(ROWS[:, 2], ["0,1,2\n" + BODY], ONE, keys="columns: [2]")
        self.reads([1, 2.5, 3], ["0\n1.0\n2.5\n3.0\n"], ONE)
        self.reads([0, 2.5, 3], ["0\n2.5\n3\n"], ONE)
        self.reads([0, 2, 3], ["0\n2\n3\n"], ONE, warning="taken as an action")

    def test_thousands_separators(self):
        texts = [
            "time\tf\n0\t1,500\n0.5\t950\n",
            'time,f\n0,"1,500.00"\n0.5,950\n',
            "time;f\n0;1.500\n0,5;950\n",
            "time;f\n0;1.500,0\n0,5;950\n",
            *(f"time;f\n0;1{mark}500\n0,5;950\n" for mark in " '\u00a0\u202f"),
        ]
        self.reads([1500, 950, 950], texts, ONE)
        decimals = ["f\n1,500\n\u22120,25\n2\n", "step;f\n0;1,500\n1;-0,25\n2;2\n"]
        self.reads([1.5, -0.25, 2], decimals, ONE)
        self.refuses(
            {
                "step\tf\n0\t1,500\n1\t950\n": "table:2: error: column 2 is '1,500', which may",
                "step;f\n0;1.500\n1;950\n": "table:2: error: column 2 is '1.500', which may",
                "step,f\n0,950\n1,1,500\n": "table:3: error: this row has 3 cells",
                "step;f\n0;1,50,0\n": "table:2: error: column 2 is '1,50,0'",
            },
            ONE,
        )

    def test_a_column_that_plainly_is_the_time_or_step_is_used(self):
        times = ["Elapsed Time (s)", "elapsed_time", "time_from_start", "stamp", "Zeit [s]", "t"]
        keys = {**dict.fromkeys(times, 1), "timeMs": 1000, "timestep": 2, "step_id": 2}
        texts = [f"{name},x,y,z\n0,1,2,3\n{late},4,5,6\n" for name, late in keys.items()]
        texts += [f"x,y,z,{name}\n1,2,3,0\n4,5,6,{late}\n" for name, late in keys.items()]
        self.reads(ROWS[[0, 0, 1]], texts + ["a,b,c,t\n1,2,3,0\n4,5,6,1\n"])
        self.reads(ROWS[[0, 0, 1]], texts[:2], keys="columns: [x, y, z]")
        self.reads([1, 2, 3], ["frame,f\n0,1\n1,2\n2,3\n"], ONE)

    def test_a_column_that_plainly_is_the_episode_is_used(self):
        self.write("table", "episode_id,stamp,f\n0,0,1\n0,1,2\n1,0,3\n1,0.5,4\n")
        self.kiln(*self.command(ONE, "", "--set", "episodes=2", "--strict"))
        with h5py.File(self.folder / "a.h5") as run:
            assert_array_equal(run["actions/push"][:, 0], [0, 1, 1, 2, 0, 3, 4, 4])

    def test_a_column_that_may_be_a_key_is_refused_unless_columns_choose(self):
        for name, cells, saying in [
            ("frame", "0 2 4", "step, since it is named like it"),
            ("timestep", "0 0.5 1", "step"),
            ("Zeit", "0 0.2 0.4", "time, since it rises steadily"),
            ("", "0 0.2 0.4", "time, since it rises steadily"),
            ("hold [s]", "1 0.5 1", "time, since it has a unit of time"),
            ("when", "9:00:01 9:00:02 9:00:03", "time, since it holds times of day"),
            ("Versuch", "0 0 1", "episode, since it numbers groups"),
        ]:
            rows = "".join(f"{cell},{row}\n" for cell, row in zip(cells.split(), BODY.split()))
            text = f"{name},x,y,z\n{rows}"
            self.refuses({text: f"table:1: error: the column '{name}' may be the {saying}"})
            self.reads(ROWS, [text], keys="columns: [x, y, z]")
        self.refuses({"stamp,a,b\n0,1,2\n1,3,4\n": "'stamp' names the time"})
        self.refuses({"sec,nanosec,x,y,z\n0,0,1,2,3\n1,0,1,2,3\n": "'sec' may be the time"})
        logged = ["stamp,push\n1767225600,1\n1767225601,2\n1767225602,3\n"]
        self.reads([1, 2, 3], logged, ONE, warning="'stamp' may be the time")

    def test_unused_numbers_are_named_unless_another_action_takes_them(self):
        self.write("table", "push,lift\n1,0\n2,1\n3,2\n")
        self.taken(ONE, warning="'lift'")
        self.taken(ONE, "columns: [push]")
        lift = "actions.lift={input: bodies.b.force.z, file: table}"
        self.kiln(*self.command(ONE, "", "--set", lift, "--strict"))

    def test_a_header_in_a_comment(self):
        spaced = BODY.replace(",", " ")
        texts = ["# z,y,x\n" + BODY, "# z,y,x\n" + spaced, "# columns: z y x\n# run two b\n" + BODY]
        self.reads(ROWS[:, ::-1], texts)
        self.reads(ROWS * 1000, ["# x,y,z\n# kN,kN,kN\n" + BODY])
        self.reads(ROWS, ["# x and y\n" + spaced, "# step response test\n" + spaced])
        self.reads([5, 5, 7], ["# time f\n0 5\n1 7\n"], ONE)
        self.reads([[2, 1, 0], [5, 4, 3], [8, 7, 6]], ["# z,y,x\n0,1,2\n3,4,5\n6,7,8\n"])

    def test_a_comment_that_may_be_a_row_is_named(self):
        table = "note,f\na,1\n%s\nb,2\nc,3\n"
        self.refuses({table % "#2 push,9": "table:3: error: this line begins with '#'"}, ONE)
        self.reads([1, 2, 3], [table % "#old,9"], ONE, warning="line 3 of its file is skipped")
        self.reads([1, 9, 2], [table % '"#2 push",9'], ONE)
        self.reads([1, 2, 3], [table % '# 2, "more', "step,f\n0,1\n#1,9\n1,2\n2,3\n"], ONE)

    def test_a_unit_anywhere_in_a_heading_is_converted(self):
        forms = ["%s\u00b0", "%sDeg", "%s_deg_cmd", "deg_%s", "%s (deg) cmd", "%sdeg", "%s_deg[0]"]
        rows = "90,45\n" * 3
        texts = [f"{form % 'a'},{form % 'c'}\n{rows}" for form in forms]
        self.reads([[np.pi / 2, np.pi / 4]] * 3, texts, TARGETS)
        rates = ["aDegPerSec,c\u00b0/s\n" + rows]
        self.reads([[np.pi / 2, np.pi / 4]] * 3, rates, TARGETS + "_velocity")
        self.reads([1000, 2000, 3000], ["f_kN_cmd\n1\n2\n3\n"], ONE)
        self.reads([[90, 45]] * 3, ["Angles in degrees\na,c\n" + rows], TARGETS, warning="degrees")
        self.reads([1, 2, 3], ["f_deg\n1\n2\n3\n"], ONE, warning="a unit of another kind")

    def test_a_heading_that_says_something_else_is_named(self):
        self.reads(ROWS, ["x,gripper,z\n" + BODY], warning="'gripper' goes to bodies.b.force.y")
        self.reads(ROWS, ["q3,q2,q1\n" + BODY], warning="it stands before 'q2'")
        rows = "1,2\n" * 3
        self.reads([[1, 2]] * 3, ["twsit,a\n" + rows], TARGETS, warning="may mean 'twist'")
        speeds = "elbow_1_vel,twist_vel\n" + rows
        self.refuses({speeds: "'elbow_1_vel' names a velocity"}, TARGETS)
        self.reads([[1, 2]] * 3, [speeds], TARGETS + "_velocity")
        self.reads([[1, 2]] * 3, [speeds], TARGETS, keys="columns: [elbow_1_vel, twist_vel]")

    def test_times_that_never_apply(self):
        late = "table:2: error: no row would ever apply"
        self.refuses({"time,f\n1767225600,5\n1767225601,6\n": late, "step,f\n3,5\n": late}, ONE)
        self.reads([0, 0, 0], ["time,f\n2,5\n9,6\n"], ONE, warning="no row applies")
        self.reads([5, 5, 5], ["time,f\n0,5\n500,6\n"], ONE, warning="'time [ms]'")
        pulse = "time,f\n0,5\n0.1,99\n0.2,6\n"
        self.reads([5, 6, 6], [pulse], ONE, warning="1 of its 3 rows never apply")


class Arrays(TableTest):
    def hdf5(self, name="table", **options):
        return h5py.File(self.folder / name, "w", **options)

    def npy(self, array):
        with open(self.folder / "table", "wb") as file:
            np.save(file, array)

    def test_any_storage_of_a_dataset(self):
        for options in [
            {"compression": "lzf", "maxshape": (None, 3), "chunks": (100, 3)},
            {"compression": "lzf", "maxshape": (None, 3), "chunks": (100, 3), "shuffle": True},
            {"compression": "szip", "maxshape": (None, 3), "chunks": (100, 3)},
            {"compression": "gzip", "shuffle": True, "fletcher32": True},
            {"scaleoffset": 2},
            {"dtype": "f2"},
            {"dtype": ">f8"},
            {"dtype": "u1"},
            {"external": [(self.folder / "raw", 0, 72)]},
        ]:
            with self.subTest(options):
                with self.hdf5() as file:
                    file.create_dataset("push", data=ROWS, **options)
                if "external" in options:
                    self.refusal("outside its file's folder")
                    with self.hdf5() as file:
                        file.create_dataset("push", (3, 3), "f8", external=[("raw", 0, 72)])
                assert_array_equal(self.taken(), ROWS)
        with self.hdf5() as file:
            file["push"] = ROWS > 4
        assert_array_equal(self.taken(), ROWS > 4)

    def test_a_dataset_that_is_written_in_part(self):
        with self.hdf5() as file:
            file.create_dataset("push", (10**9, 3), "f4", chunks=(2, 3), fillvalue=np.nan)
            file["push"][:3] = ROWS
        assert_array_equal(self.taken(), ROWS)

    def test_any_layout_of_a_file(self):
        for options in [{"libver": "latest"}, {"userblock_size": 8192}]:
            with self.subTest(options):
                with self.hdf5(**options) as file:
                    file["push"] = ROWS
                    file.attrs["format"] = 2
                    file.create_dataset("other", (1,), h5py.vlen_dtype("i4"))[0] = [1, 2]
                    file["bytes"] = np.frombuffer(b"GCOL\1\0\0\0" + bytes(8), "u1")
                with open(self.folder / "table", "ab") as file:
                    file.write(b"\n")
                assert_array_equal(self.taken(), ROWS)

    def test_links_and_virtual_datasets(self):
        layout = h5py.VirtualLayout((3, 3), "f8")
        layout[:] = h5py.VirtualSource("source.h5", "rows", (3, 3))
        with self.hdf5() as file:
            file["kept/rows"] = ROWS
            file["soft"] = h5py.SoftLink("/kept/rows")
            file["external"] = h5py.ExternalLink("source.h5", "rows")
            file.create_virtual_dataset("virtual", layout)
        self.refusal("'rows' of 'source.h5', which is missing", keys="dataset: virtual")
        self.refusal("restore what its link leads to", keys="dataset: external")
        self.refusal("it has: kept/rows, soft, virtual\n")
        with self.hdf5("source.h5") as file:
            file["rows"] = ROWS
        for name in ["soft", "external", "virtual"]:
            assert_array_equal(self.taken(keys=f"dataset: {name}"), ROWS)

    def test_a_filter_that_is_not_installed_is_named(self):
        with self.hdf5() as file:
            file.create_dataset("push", data=ROWS, compression=400, allow_unknown_filter=True)
        self.refusal("needs the HDF5 filter 400")

    def test_npy_of_any_number_type_and_order(self):
        signed = ROWS - 5
        for array in [
            *(signed.astype(kind) for kind in ["f8", ">f4", "i1", ">i2", "i4", "i8"]),
            np.asfortranarray(signed),
            (signed**9 * 2.0**-20).astype("f2"),
            (ROWS * 28).astype("u1"),
            signed > 0,
            np.asfortranarray([signed, ROWS]),
        ]:
            with self.subTest(array):
                self.npy(array)
                assert_array_equal(self.taken(), array if array.ndim == 2 else array[0])
        self.npy(ROWS[0])
        assert_array_equal(self.taken(ONE)[:, 0], ROWS[0])

    def test_npy_that_holds_no_table_is_refused(self):
        for array, saying in [
            (ROWS.astype(object), "not plain numbers"),
            (ROWS.astype(complex), "'<c16'"),
            (np.zeros(3, [("x", "f4")]), "named fields"),
            (ROWS[:, :2], "shape [3, 2]"),
            (np.float64(1), "shape []"),
        ]:
            self.npy(array)
            self.refusal(saying)
        self.npy(ROWS)
        whole = (self.folder / "table").read_bytes()
        for data, saying in [
            (whole[:-1], "truncated"),
            (whole[:20], "truncated"),
            (whole.replace(b"shape", b"sh{pe"), "header is damaged"),
            (b"PK\3\4", "numpy.save"),
        ]:
            self.write("table", data)
            self.refusal(saying)

    def test_a_nan_refuses_a_shared_table_and_ends_only_its_own_episode(self):
        spoilt = ROWS.copy()
        spoilt[1, 2] = np.nan
        self.npy(spoilt)
        self.refusal("row 1, column 2 of its array")

        def statuses():
            self.kiln(*self.command(FORCE, "", "--set", "episodes=3"), code=3)
            with h5py.File(self.folder / "a.h5") as run:
                self.assertEqual(list(run["episodes/status"]), wanted)
            (self.folder / "a.h5").unlink()

        wanted = [b"truncated", b"invalid", b"truncated"]
        self.npy([ROWS, spoilt, ROWS])
        statuses()
        with self.hdf5() as file:
            file["push"] = [ROWS, spoilt, ROWS]
        statuses()
        self.write("table", "episode,x,y,z\n0,1,2,3\n1,1,nan,3\n2,1,2,3\n")
        statuses()
