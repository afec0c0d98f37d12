"""Running a graph in ONNX Runtime: without telemetry, on this process's cores, and across a fork.

Nothing else imports the runtime, since its telemetry must be off before the first import.
"""

import ctypes
import os
from weakref import WeakSet

from fastcoref.core.clustering import FloatArray
from fastcoref.core.cores import usable_cores
from fastcoref.core.errors import MissingDependencyError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
try:
    import onnxruntime
except ImportError as error:
    raise MissingDependencyError.of_extra("accurate", "the accurate system", error) from error
onnxruntime.disable_telemetry_events()  # all that can be done if the program imported it before us

_THREADED: "WeakSet[Session]" = WeakSet()


class Session:
    """A serialised model, as the function from its input "x" to its output."""

    def __init__(self, model: bytes) -> None:
        self._model = model  # the runtime holds on to these bytes anyway
        self._running: onnxruntime.InferenceSession | None = self._start()

    def __call__(self, x: FloatArray) -> FloatArray:
        if self._running is None:
            self._running = self._start()
        return self._running.run(None, {"x": x})[0]

    def _start(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _threads()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # A higher level would fuse each sum with its norm, into an operator that takes three times as long.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        if options.intra_op_num_threads > 1:
            _THREADED.add(self)
        return onnxruntime.InferenceSession(self._model, options, ["CPUExecutionProvider"])


def _threads() -> int:
    """Never 0, for which the runtime pins a thread to each core of the machine, whoever it belongs to."""
    asked = os.environ.get("OMP_NUM_THREADS", "")  # which the runtime itself ignores, and batch workers set
    cores = usable_cores()
    return min(int(asked) or cores, cores) if asked.isdecimal() else cores


def _abandon_inherited() -> None:
    """A forked child has none of the parent's threads, and freeing their session would wait for them for ever."""
    for session in _THREADED:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session._running))  # a mere reference would be dropped at exit
        session._running = None
    _THREADED.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_inherited)
