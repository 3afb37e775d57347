"""The emulator runs the correct programs of cases/, and finds the mistake in each of the others."""

import signal
import unittest

from emulated import needs_cuda, run

FINDING = 70
POISON = 0x7FF7A5C3
LANES = range(32)


def signed(value):
    return (value + 2**31) % 2**32 - 2**31


@needs_cuda
class CaseTest(unittest.TestCase):
    def numbers(self, case, **settings):
        done = run("emulated_cases", case, **settings)
        self.assertEqual((done.status, done.errors), (0, ""))
        return [int(line) for line in done.output.split()]

    def finds(self, case, finding, kernel=None, **settings):
        with self.subTest(case):
            done = run("emulated_cases", case, **settings)
            self.assertEqual(done.status, FINDING, done.errors)
            self.assertRegex(done.errors, finding)
            if kernel:
                self.assertIn(f"of the kernel emulator::{kernel}", done.errors)
                self.assertRegex(done.errors, r"at emulator_cases\.ptx:\d+")


class PlantedBugs(CaseTest):
    def test_bad_addresses(self):
        self.finds("past_the_end", "out of bounds, byte 128 .* 128 bytes", "write_own_index")
        self.finds("before_the_start", "reads .* out of bounds, byte -4 ", "read_before_start")
        self.finds("misaligned", "misaligned address, byte 4 .* as 8 bytes", "write_misaligned")
        self.finds("past_shared", "writes shared memory out of bounds", "overrun_shared")
        self.finds("past_local", "writes local memory out of bounds", "overrun_local")
        self.finds("host_pointer", "writes a host pointer", "write_own_index")
        self.finds("freed", "writes freed memory", "write_own_index")
        self.finds("long_copy", "a copy reads an address out of bounds, byte 19 ")

    def test_the_host_cannot_read_device_memory(self):
        status = run("emulated_cases", "host_reads_device").status
        self.assertIn(-status, (signal.SIGSEGV, signal.SIGBUS))

    def test_a_missing_atomic(self):
        self.finds("no_atomic", "data race: .* thread 0 of block 0 wrote", "count_without_atomic")
        self.finds("half_atomic", "data race: it writes", "reset_beside_atomics")

    def test_a_missing_barrier(self):
        self.finds("no_barrier", "data race: .* of shared memory", "shift_without_barrier")
        self.finds("only_warp_barrier", "data race", "shift_across_warp_barrier")
        self.finds("only_shuffle", "data race", "shift_across_shuffle")

    def test_a_missing_fence(self):
        self.assertEqual(self.numbers("both_fences"), [1, 7, 7])
        for case in ("no_writer_fence", "no_reader_fence", "narrow_fence"):
            self.finds(case, "data race: it reads byte 4 ", "pass_message")

    def test_races_can_be_reported_or_ignored(self):
        self.assertEqual(self.numbers("no_atomic", races="ignore"), [9])
        kernels = run("emulated_cases", "no_atomic", races="report").report["kernels"]
        (racing,) = [kernel for kernel in kernels if kernel["races"]]
        self.assertEqual(racing["name"], "emulator::count_without_atomic")
        self.assertRegex(racing["first_race"], r"^emulator_cases\.ptx:\d+: data race")

    def test_a_read_of_unwritten_memory(self):
        self.finds("unwritten_value", "reads unwritten memory", "copy_first", unwritten="fail")
        self.finds("unwritten_index", "out of bounds", "index_by_first")
        done = run("emulated_cases", "unwritten_value")
        self.assertEqual(done.output.split(), [str(POISON)] * 2)
        self.assertEqual(sum(kernel["unwritten_reads"] for kernel in done.report["kernels"]), 1)

    def test_threads_that_wait_for_ever(self):
        self.finds("absent_lane", "deadlock", "await_absent_lane")
        self.finds("absent_block", "hang", "await_all_blocks")

    def test_a_missing_wait_or_dependency_changes_the_result(self):
        self.assertEqual(self.numbers("no_event"), [-1, 0])
        self.assertEqual(self.numbers("no_dependency")[1], 132)

    def test_what_is_unknown_is_named(self):
        self.finds("estimate", r"unknown PTX instruction 'rsqrt\.approx\.f32")
        self.finds("warp", "KILN_EMULATOR_RACES is 'yes'", races="yes")
        self.finds("warp", "holds no PTX", ptx=".")


class CorrectKernels(CaseTest):
    def test_warp_operations(self):
        rows = [
            [lane // 8 * 8 + 3 for lane in LANES],
            [lane - 2 if lane % 16 >= 2 else lane for lane in LANES],
            [lane + 5 if lane < 27 else lane for lane in LANES],
            [lane ^ 6 for lane in LANES],
            [0x02020202] * 32,
            [2 + 4] * 32,
            [signed(15 << lane // 4 * 4) for lane in LANES],
            [15 + 1] * 4 + [0] * 28,
            [0x49249249 if lane % 3 == 0 else 0 for lane in LANES],
        ]
        self.assertEqual(self.numbers("warp"), sum(rows, []))

    def test_a_warp_in_which_few_lanes_work(self):
        self.assertEqual(self.numbers("few_lanes")[8:], [1, 2, 3, 4, 5, 6, 7, 0])

    def test_shared_memory_and_a_barrier(self):
        expected = [1000 * block + 700 + 69 - i for block in range(2) for i in range(70)]
        self.assertEqual(self.numbers("block"), expected)

    def test_warps_that_take_tickets_and_wait_their_turn(self):
        rows = [(lane + ticket) % 32 + ticket for ticket in range(40) for lane in LANES]
        self.assertEqual(self.numbers("tickets"), [40 + 12, 40, *rows])

    def test_acquire_and_release(self):
        self.assertEqual(self.numbers("acquire"), [16, sum(range(16))])

    def test_atomics(self):
        expected = [-5, 1, 127, 7, 3, 1, 9, 11, 4, 0x01010101, 0x010101]
        self.assertEqual(self.numbers("atomics"), expected)

    def test_edge_cases_of_arithmetic(self):
        conversions = [0x7FFFFFFF, 0, 0x7FFFFFFF, 0, 2, -3, 3]
        integers = [-1, 32, 4, 0x00552277, 0x10000001, -6, -1]
        self.assertEqual(self.numbers("edge_cases"), [*conversions, *integers, 9, 5])


class Runtime(CaseTest):
    def test_an_event_orders_two_streams(self):
        self.assertEqual(self.numbers("event"), [-1, 1])

    def test_a_graph_with_a_branch_a_loop_and_a_second_stream(self):
        self.assertEqual(self.numbers("graph"), [0, 1223, 12233])

    def test_misuse_returns_an_error(self):
        bad_shape, bad_device, unsupported, invalidated, unjoined = 9, 101, 900, 901, 904
        expected = [bad_shape, 0, bad_device, unsupported, invalidated, unjoined, unsupported]
        self.assertEqual(self.numbers("misuse"), expected)

    def test_the_card_has_the_memory_that_is_asked_for(self):
        out_of_memory = 2
        self.assertEqual(self.numbers("full_card", memory=1000), [400, 1000, out_of_memory, 0])

    def test_several_host_threads(self):
        expected = [10 * sum(range(500)) + 500 * index for index in range(4)]
        self.assertEqual(self.numbers("threads"), expected)

    def test_the_report_counts_calls(self):
        report = run("emulated_cases", "threads").report
        counts = dict.fromkeys(["launches", "waits", "uploads", "downloads", "allocations"], 2000)
        counts |= {"uploaded_bytes": 8000, "downloaded_bytes": 8000, "device_copies": 0}
        self.assertEqual({key: report[key] for key in counts}, counts)
        ran = {k["name"]: k["writes"] for k in report["kernels"] if k["launches"]}
        self.assertEqual(ran, {"emulator::append_digit": 2000})

    def test_skipped_kernels_are_counted_and_do_nothing(self):
        done = run("emulated_cases", "graph", kernels="skip")
        self.assertEqual(done.output.split(), ["0", "0", "0"])
        self.assertEqual((done.report["launches"], done.report["graph_launches"]), (6, 2))
