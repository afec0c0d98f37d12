"""FASTCOREF_SIMD, which is read once, when the kernels are imported."""

import os
import re
import subprocess
import sys

import pytest

from fastcoref._ext import cpu


def run(family, *arguments):
    environment = os.environ | {"FASTCOREF_SIMD": family}
    return subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("family", [*cpu.supported(), "PORTABLE", ""])
def test_the_variable_chooses_the_family(family):
    chosen = re.search(r"vector instructions +(\w+)", run(family, "-m", "fastcoref", "info").stdout)[1]
    assert chosen == (family.lower() or cpu.supported()[-1])


@pytest.mark.parametrize("family", ["mmx", *(name for name in cpu.compiled() if name not in cpu.supported())])
@pytest.mark.parametrize("command", ["info", "--help"])
def test_a_family_that_cannot_run_is_refused_in_one_line(family, command):
    done = run(family, "-m", "fastcoref", command)
    problem = "this processor lacks" if family in cpu.compiled() else "this build has no such"
    assert done.returncode == 2
    assert re.fullmatch(f"fastcoref: error: FASTCOREF_SIMD is '{family}', but {problem} .* portable.*\n", done.stderr)


def test_a_program_can_catch_the_error_and_carry_on():
    program = """
import os, fastcoref
try:
    fastcoref.load()
except fastcoref.UsageError:
    del os.environ["FASTCOREF_SIMD"]
    print(len(fastcoref.resolve("Ann oiled her bicycle.").clusters))
"""
    assert run("mmx", "-c", program).stdout == "1\n"
