"""The transformer as a graph for ONNX Runtime, with its products in 8 bits."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastcoref.core.clustering import FloatArray
from fastcoref.core.errors import MissingDependencyError
from fastcoref.models.neural.encoders.transformer.onnx_session import Session
from fastcoref.models.neural.encoders.transformer.pretrained import Architecture
from fastcoref.models.neural.encoders.transformer.windows import Packed

try:
    import onnx
except ImportError as error:
    raise MissingDependencyError.of_extra("accurate", "the accurate system", error) from error

_FUSED = "com.microsoft"  # the domain of the runtime's own operators
_LEVELS = 63  # AVX2 adds products in pairs of 16 bits, which weights of the full range would overflow
_ZERO = np.array(128, np.uint8)  # the level of an input that stands for 0


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Returns the name of the output. An input is such a name, or a constant."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(onnx.numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        result = f"value{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operator, names, [result], **attributes))
        return result

    def products(self, x: str, matrices: Sequence[FloatArray], ranges: FloatArray) -> list[str]:
        """``x`` is (1, rows, columns). A few columns are a hundred times the rest. So each hands the root of its
        usual range to its weights (SmoothQuant, Xiao et al. 2023), and each row is scaled alone."""
        smoothing = np.sqrt(np.maximum(ranges, np.float32(0.1)))
        x, last = self.add("Mul", x, 1 / smoothing), np.array([-1])
        ends = self.add("ReduceMax", x, last), self.add("Neg", self.add("ReduceMin", x, last))
        scales = self.add("Div", self.add("Max", *ends, np.array(1e-6, np.float32)), np.array(127, np.float32))
        by_row = self.add("Reshape", scales, last)
        x = self.add("QuantizeLinear", x, by_row, self.add("Expand", _ZERO, self.add("Shape", by_row)), axis=1)
        products = []
        for matrix in (matrix * smoothing for matrix in matrices):
            steps = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(_LEVELS)
            levels = np.rint(matrix / steps[:, None]).astype(np.int8).T
            product = self.add("MatMulIntegerToFloat", x, levels, np.array(1, np.float32), steps, _ZERO, domain=_FUSED)
            products.append(self.add("Mul", product, scales))
        return products

    def compiled(self, output: str) -> Callable[[FloatArray], FloatArray]:
        """The function from the value "x" to that one."""
        ends = [[onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)] for name in ("x", output)]
        graph = onnx.helper.make_graph(self.nodes, "encoder", ends[0], ends[1], self.constants)
        versions = [onnx.helper.make_opsetid("", 18), onnx.helper.make_opsetid(_FUSED, 1)]
        return Session(onnx.helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())


def _layers(weights: Mapping[str, FloatArray], architecture: Architecture) -> Callable[[FloatArray], FloatArray]:
    graph, epsilon = _Graph(), architecture.epsilon

    def product(x: str, part: str, n: int, count: int = 1) -> list[Any]:
        """In so many equal parts, and then the bias, which attention adds on its way."""
        matrix, bias, ranges = (weights[f"{part}_{kind}"][n] for kind in ("weight", "bias", "ranges"))
        return [*graph.products(x, np.split(matrix, count), ranges), bias]

    def add_and_norm(x: str, inner: str, part: str, n: int) -> str:
        norm = (weights[f"{part}_norm_{kind}"][n] for kind in ("weight", "bias"))
        x = graph.add("Add", graph.add("Add", *product(inner, part, n)), x)
        return graph.add("LayerNormalization", x, *norm, epsilon=epsilon)

    x = graph.add("LayerNormalization", "x", weights["norm_weight"], weights["norm_bias"], epsilon=epsilon)
    for n in range(len(weights["attend_weight"])):
        parts = product(x, "attend", n, 3)
        heads = graph.add("MultiHeadAttention", *parts, num_heads=architecture.heads, domain=_FUSED)
        x = add_and_norm(x, heads, "mix", n)
        inner = graph.add("Add", *product(x, "expand", n))  # BiasGelu is slower than the two apart
        x = add_and_norm(x, graph.add("Gelu", inner, domain=_FUSED), "contract", n)
    return graph.compiled(x)


class OnnxRuntime:
    windows_at_once = 1  # more would gain nothing, and one needs no mask

    def __init__(self, weights: Mapping[str, FloatArray], architecture: Architecture) -> None:
        self._layers = _layers(weights, architecture)
        self._pieces, self._positions, self._markers = (weights[name] for name in ("pieces", "positions", "markers"))
        self._output = weights["output_weight"], weights["output_bias"]

    def by_piece(self, packed: Packed) -> FloatArray:
        x = self._pieces[packed.pieces] + self._positions[packed.positions] + self._markers[packed.markers]
        return self._layers(x)[0]

    def __call__(self, packed: Packed) -> FloatArray:
        words = self.by_piece(packed)[packed.edges].mean(axis=0)
        return np.tanh(words @ self._output[0].T + self._output[1])
