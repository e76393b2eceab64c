"""Rebuilding the published encoder as a graph for short clips.

Whisper expects 30 s, and is much worse on a bare second. Most of those 30 s would be silence, so the keys and values
of silence are computed once and built in: a few stand for all of it, each weighted by how many it replaces. The
matrices are int8.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from wordshape.arrays import Floats
from wordshape.errors import SetupError
from wordshape.frontend.encoder.layout import LAYERS, N_MELS, SILENCE, WIDTH, with_neighbours

_POSITIONS = 1500
_BEFORE = 20  # positions of silence before the clip
_AFTER = np.geomspace(110, _POSITIONS, 25).astype(int)  # the bounds of the stretches of silence after it
_END = np.iinfo(np.int64).max


def prepare(source: Path) -> bytes:
    """The short-clip graph for the weights in an ONNX export of Whisper tiny's encoder."""
    try:
        weights = _read_weights(source)
        whole = onnxruntime.InferenceSession(_Graph(weights, None).build(), providers=["CPUExecutionProvider"])
        silence = whole.run(None, {"mels": with_neighbours(np.full((2 * _POSITIONS, N_MELS), SILENCE, np.float32))})
    except Exception as error:  # protobuf, onnx and onnxruntime each have their own
        raise SetupError(f'"{source}" is not the float32 encoder of Whisper tiny, or is damaged.') from error
    kept = np.concatenate([np.arange(_BEFORE), (_AFTER[1:] + _AFTER[:-1]) // 2])
    return _Graph(weights, [part[:, kept] for part in silence]).build()


def _read_weights(source: Path) -> dict[str, Floats]:
    graph = onnx.load_model_from_string(source.read_bytes()).graph
    weights = {
        tensor.name: numpy_helper.to_array(tensor)
        for tensor in graph.initializer
        if tensor.data_location != onnx.TensorProto.EXTERNAL
    }
    for node in graph.node:  # the export leaves its matrices unnamed, but names the nodes that use them
        if node.op_type == "MatMul" and node.input[1] in weights:
            weights[node.name.strip("/").replace("/", ".").replace("MatMul", "weight")] = weights[node.input[1]]
    for name in ("conv1.weight", "conv2.weight"):  # as matrices over three frames side by side
        weights[name] = weights[name].transpose(2, 1, 0).reshape(-1, WIDTH)
    return weights


class _Graph:
    """With `silence`, the short-clip graph. Without, the float32 graph that gives each layer's keys and values."""

    def __init__(self, weights: dict[str, Floats], silence: list[Floats] | None) -> None:
        self._weights, self._silence = weights, silence
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def build(self) -> bytes:
        x = self._fused("FastGelu", self._linear("mels", "conv1", exact=True))
        x = self._op("Pad", x, [0, 1, 0, 0, 0, 0])
        x = self._op(
            "Concat", *(self._op("Slice", x, [i], [end], [1], [2]) for i, end in enumerate((-2, -1, _END))), axis=2
        )
        x = self._fused("FastGelu", self._linear(x, "conv2"))
        length = self._op("Shape", x, start=1, end=2)
        table = self._weights["embed_positions.weight"]
        if self._silence:  # the longest clip and its margins overrun the table a little
            table = np.pad(table[_BEFORE:], ((0, 400), (0, 0)), mode="reflect")
        x = self._op("Add", x, self._op("Slice", table, [0], length, [0]))
        counts = np.concatenate([np.ones(_BEFORE), np.diff(_AFTER)])
        bias = self._op("Pad", np.log(counts, dtype=np.float32), self._op("Concat", [0], length, axis=0))
        bias = self._op("Expand", bias, self._op("Concat", [1, 1], length, [1], axis=0))
        states, memories = [], []
        for layer in range(max(LAYERS)):
            name = f"layers.{layer}"
            normal = self._normalise(x, f"{name}.self_attn_layer_norm")
            query, *memory = self._thirds(self._linear(normal, *(f"{name}.self_attn.{part}_proj" for part in "qkv")))
            memories += memory
            if self._silence:
                pairs = zip(self._silence[2 * layer :], memory, strict=False)
                memory = [*(self._op("Concat", silent, heard, axis=1) for silent, heard in pairs), "", "", bias]
            attended = self._fused("MultiHeadAttention", query, *memory, num_heads=6)
            x = self._op("Add", x, self._linear(attended, f"{name}.self_attn.out_proj"))
            hidden = self._fused(
                "FastGelu", self._linear(self._normalise(x, f"{name}.final_layer_norm"), f"{name}.fc1")
            )
            x = self._op("Add", x, self._linear(hidden, f"{name}.fc2"))
            states.append(x)
        outputs = [self._op("Concat", *(states[layer - 1] for layer in LAYERS), axis=0)] if self._silence else memories
        return self._serialise(outputs)

    def _serialise(self, outputs: list[str]) -> bytes:
        inputs = [helper.make_tensor_value_info("mels", onnx.TensorProto.FLOAT, [1, None, 3 * N_MELS])]
        results = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "encoder", inputs, results, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _thirds(self, x: str) -> list[str]:
        names = [f"{x}.{index}" for index in range(3)]
        self._nodes.append(helper.make_node("Split", [x], names, axis=2))
        return names

    def _linear(self, x: str, *names: str, exact: bool = False) -> str:
        """One product for several layers that share an input."""
        matrix = np.hstack([self._weights[f"{name}.weight"] for name in names])
        bias = np.hstack([self._weights.get(f"{name}.bias", np.zeros(WIDTH, np.float32)) for name in names])
        if exact or not self._silence:
            return self._op("Add", self._op("MatMul", x, matrix), bias)
        # Beyond 64, the products overflow on x86 processors without VNNI.
        scale = np.abs(matrix).max(axis=0) / 64 + np.float32(1e-20)
        rounded = np.round(matrix / scale).astype(np.int8)
        return self._fused("DynamicQuantizeMatMul", x, rounded, scale, "", bias)

    def _normalise(self, x: str, name: str) -> str:
        return self._op("LayerNormalization", x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _fused(self, kind: str, *inputs: str | NDArray[Any], **attributes: int) -> str:
        return self._op(kind, *inputs, domain="com.microsoft", **attributes)

    def _op(self, kind: str, *inputs: str | NDArray[Any] | list[int], **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self._constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self._constants)}"))
                value = self._constants[-1].name
            names.append(value)
        self._nodes.append(helper.make_node(kind, names, [f"node{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])
