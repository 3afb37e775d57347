"""What can be known of the CUDA code without a GPU."""

import csv
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CUDA = Path(os.environ.get("KILN", ROOT / "build" / "kiln")).parent / "cuda"
NVCC = os.environ.get("KILN_NVCC")
EXACT_FLAGS = os.environ.get("KILN_NVCC_EXACT_FLAGS", "").split()

OPCODE = re.compile(r"(?:^|[;{:])\s*(?:@!?%?\w+\s+)?([a-z]\w*(?:\.[\w:]+)+)", re.M)
FLOAT_TYPE = re.compile(r"\.(?:[bt]?f\d\d|e\dm\d)")
EXACT = re.compile(
    r"(?:add|sub|mul|div|sqrt|rcp)\.rn\.f(?:32|64)"
    r"|(?:mov|selp|neg|abs|copysign)\.f(?:32|64)"
    r"|setp\.(?:(?:eq|ne|lt|le|gt|ge)u?|num|nan)\.f(?:32|64)"
    r"|(?:ld|st)(?:\.(?:global|local|param|const|shared|volatile|nc|v2|v4))*\.f(?:32|64)"
    r"|cvt(?:\.rn|\.r[nzmp]i)?(?:\.(?:f32|f64|[su](?:8|16|32|64))){2}"
)
SOLVER_KERNEL = re.compile(r"Solve|Integrate|PrepareContacts|BeginBodies|KeepContactImpulses")


def kernel_files(suffix):
    """One for each folder of simulate/ that has stages."""
    return sorted(CUDA.glob(f"*_kernels{suffix}"))


def read_all(paths):
    return "".join(path.read_text() for path in paths)


def float_opcodes(ptx):
    return {opcode for opcode in OPCODE.findall(ptx) if FLOAT_TYPE.search(opcode)}


def inexact_opcodes(ptx):
    return {opcode for opcode in float_opcodes(ptx) if not EXACT.fullmatch(opcode)}


def compile_to_ptx(statement, flags):
    with tempfile.TemporaryDirectory() as folder:
        source, ptx = Path(folder) / "tiny.cu", Path(folder) / "tiny.ptx"
        source.write_text(f"__global__ void tiny(float* x) {{ {statement} }}")
        subprocess.run([NVCC, *flags, "-ptx", source, "-o", ptx], check=True)
        return ptx.read_text()


class Source(unittest.TestCase):
    def test_every_runtime_call_is_checked(self):
        text = (ROOT / "simulate" / "compute" / "cuda_device.cu").read_text()
        calls = re.findall(r"(\w+\(|status = )?\s*((?:cuda[A-Z]|cub::)[\w:]+)\(", text)
        self.assertGreater(len(calls), 20)
        unchecked = {
            name for how, name in calls if how not in ("check(", "in_clean_up(", "status = ")
        }
        self.assertEqual(unchecked, {"cudaGetErrorString", "cudaGraphSetConditional"})


@unittest.skipUnless(NVCC, "this build has no CUDA; with one, run this through ctest")
class Compiled(unittest.TestCase):
    def test_all_kernels_use_exactly_rounded_operations_only(self):
        ptx = read_all([*kernel_files(".ptx"), CUDA / "cuda_device.ptx"])
        self.assertLess({"add.rn.f32", "sqrt.rn.f64", "selp.f32"}, float_opcodes(ptx))
        self.assertEqual(inexact_opcodes(ptx), set())

    def test_the_audit_fails_when_a_flag_is_taken_away(self):
        arithmetic = "x[0] = x[1] * x[2] + x[3]; x[4] = sqrtf(x[5]) / x[6];"
        self.assertEqual(inexact_opcodes(compile_to_ptx(arithmetic, EXACT_FLAGS)), set())
        # Only --fmad differs from nvcc's default, so the others are turned round.
        for flag, instead, found in [
            ("--fmad=false", [], "fma.rn.f32"),
            ("--ftz=false", ["--ftz=true"], "mul.rn.ftz.f32"),
            ("--prec-div=true", ["--prec-div=false"], "div.full.f32"),
            ("--prec-sqrt=true", ["--prec-sqrt=false"], "sqrt.approx.f32"),
        ]:
            with self.subTest(flag):
                flags = [other for other in EXACT_FLAGS if other != flag] + instead
                self.assertIn(found, inexact_opcodes(compile_to_ptx(arithmetic, flags)))

    def test_the_audit_finds_float_atomics_minima_and_estimates(self):
        statement = "atomicAdd(x, x[1] < 0.f ? x[1] : 0.f); x[2] = rsqrtf(x[3]);"
        self.assertEqual(
            inexact_opcodes(compile_to_ptx(statement, EXACT_FLAGS)),
            {"atom.global.add.f32", "min.f32", "rsqrt.approx.f32"},
        )

    def test_the_solver_kernels_do_not_spill(self):
        reports = [path.read_text().splitlines() for path in kernel_files(".txt")]
        rows = [row for lines in reports for row in csv.DictReader(lines, delimiter="\t")]
        entries = read_all(kernel_files(".ptx")).count(".entry ")
        self.assertEqual(len(rows), entries * len({row["card"] for row in rows}))
        solver = [row for row in rows if SOLVER_KERNEL.match(row["kernel"])]
        self.assertGreater(len(solver), 10)
        self.assertEqual([row for row in solver if row["spilled bytes"] != "0"], [])

    def test_the_cpu_backend_can_link_to_nothing_that_nvcc_compiled(self):
        self.assertGreater(len(kernel_files(".o")), 8)
        for path in kernel_files(".o"):
            command = ["nm", "--demangle", "--defined-only", "--extern-only", path]
            symbols = subprocess.run(command, capture_output=True, check=True, text=True).stdout
            (ours,) = [line.split(" ", 2)[2] for line in symbols.splitlines() if "kiln" in line]
            self.assertRegex(ours, r"^kiln::(\w+::)?run_phase\(kiln::CudaExecutor<")
