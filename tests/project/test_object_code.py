"""The code that decides a result was compiled to exactly rounded operations only."""

import os
import platform
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KILN", ROOT / "build" / "kiln")).parent
EXACT_LAYERS = ["core", "cook", "fracture", "simulate"]

FUSED_OR_ESTIMATED = re.compile(r"\t(v?fn?m(?:add|sub)\w*|v?(?:rcp|rsqrt)\w*|fml[as]|fr\w+e)\s")
INEXACT_FUNCTION = re.compile(
    r" U (?:__)?((?:a?(?:sin|cos|tan)h?|atan2|sincos|exp(?:2|10|m1)?|log(?:2|10|1p)?|pow|cbrt|hypot"
    r"|erfc?|[lt]gamma|fma|fmin|fmax)[fl]?)(?:_finite)?$",
    re.M,
)


def listing(layer, *command):
    library = BUILD / layer / f"libkiln_{layer}.a"
    return subprocess.run([*command, library], capture_output=True, check=True, text=True).stdout


class ObjectCode(unittest.TestCase):
    def test_no_fused_or_estimating_instruction(self):
        self.assertRegex("  4:\tvfmaddsub231ps %xmm1,%xmm2,%xmm0", FUSED_OR_ESTIMATED)
        for layer in EXACT_LAYERS:
            with self.subTest(layer):
                code = listing(layer, "objdump", "--disassemble", "--no-show-raw-insn")
                self.assertTrue("\tret" in code)
                self.assertEqual(set(FUSED_OR_ESTIMATED.findall(code)), set())

    def test_no_inexact_function_of_the_c_library(self):
        # Drawing is free to call them, which shows that the search finds one.
        self.assertIn("powf", INEXACT_FUNCTION.findall(listing("io", "nm", "--undefined-only")))
        for layer in EXACT_LAYERS:
            with self.subTest(layer):
                symbols = listing(layer, "nm", "--undefined-only")
                self.assertEqual(set(INEXACT_FUNCTION.findall(symbols)), set())

    @unittest.skipUnless(platform.machine() == "x86_64", "only x86-64 has 8 lanes")
    def test_avx2_code_is_never_shared_with_baseline_code(self):
        # Of two copies of an inline function the linker keeps either, and older CPUs lack AVX2.
        symbols = listing("simulate", "nm", "--demangle", "--defined-only", "--print-file-name")
        exported = re.findall(r":lanes_8\.cpp\.o:\w+ [TW] (.*)", symbols)
        self.assertGreater(len(exported), 10)
        shared = [
            name
            for name in exported
            if not re.search(r"(run_lanes|Floats|Kernels|_kernels)<8\b", name)
        ]
        self.assertEqual(shared, [])
