"""How ONNX Runtime is set up. Each case needs a process of its own, and none lets the runtime's telemetry start."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.paths import ROOT

pytestmark = pytest.mark.skipif(not find_spec("onnxruntime"), reason="needs the accurate extra")
several_cores = pytest.mark.skipif(
    not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) < 2, reason="needs two cores, on Linux"
)

MODULE = "fastcoref.models.neural.encoders.transformer.in_onnx"
PRODUCT = """
import numpy as np
from onnx import TensorProto, helper, numpy_helper
from fastcoref.models.neural.encoders.transformer.onnx_session import Session
def threads():
    return set(map(int, os.listdir("/proc/self/task")))
before, x = threads(), np.ones((1, 512, 256), np.float32)
ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, x.shape)] for name in "xy"]
matrix = numpy_helper.from_array(np.eye(256, dtype=np.float32), "w")
graph = helper.make_graph([helper.make_node("MatMul", ["x", "w"], ["y"])], "product", *ends, [matrix])
model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
product = Session(model.SerializeToString())
first = product(x)
"""


def run(program, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    environment |= {"ORT_DISABLE_TELEMETRY": "1", "OPENBLAS_NUM_THREADS": "1", **variables}
    command = [sys.executable, "-c", f"import os, signal, sys\n{program}"]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_telemetry_is_off_before_the_runtime_is_imported():
    program = f"""
del os.environ["ORT_DISABLE_TELEMETRY"]
class Watch:
    def find_spec(name, *rest):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
            os._exit(0)
sys.meta_path.insert(0, Watch)
import {MODULE}
"""
    assert run(program) == "1"


def test_one_module_alone_imports_the_runtime():
    sources = (ROOT / "fastcoref").rglob("*.py")
    assert [path.name for path in sources if "onnxruntime" in path.read_text(encoding="utf-8")] == ["onnx_session.py"]


def test_telemetry_is_switched_off_in_a_runtime_that_was_imported_before():
    program = f"import onnxruntime\nonnxruntime.disable_telemetry_events = lambda: print('off')\nimport {MODULE}"
    assert run(program) == "off"


@several_cores
@pytest.mark.parametrize(("cores", "asked", "added"), [(1, "", 0), (1, "0", 0), (1, "8", 0), (2, "", 1), (2, "1", 0)])
def test_threads_keep_to_the_cores_of_the_process(cores, asked, added):
    program = f"""
allowed = set(sorted(os.sched_getaffinity(0))[:{cores}])
os.sched_setaffinity(0, allowed)
{PRODUCT}
print([os.sched_getaffinity(thread) == allowed for thread in threads() - before])
"""
    assert run(program, OMP_NUM_THREADS=asked) == str([True] * added)


@several_cores
@pytest.mark.parametrize("work", ["pass", "assert (product(x) == first).all()", "del product"])
def test_a_forked_child_works_and_exits_and_so_does_its_own(work):
    program = f"""{PRODUCT}
def fork():
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
        assert (product(x) == first).all()
        sys.exit()
    signal.alarm(30)  # or a child that hangs would outlive the tests
fork()
product(x)
fork()
{work}
print("done")
"""
    assert run(program) == "done"
