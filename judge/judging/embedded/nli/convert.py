"""From the hub's files of a DeBERTa-v3 classifier to an int8 ONNX graph, with no torch.

The graph reads a batch of texts of one length. It has no padding, and rounds each token on its own,
so a result does not depend on what else is in the batch.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

Array = NDArray[Any]
Linear = tuple[Array, Array]
Rounded = tuple[str, str, Array]
"""Values as bytes, what one step of a byte is worth for each token, and the byte that stands for zero."""
_RUNTIME = "com.microsoft"
# Seven bits, because processors without VNNI add pairs of 8-bit products in 16 bits, which can overflow.
_LARGEST_WEIGHT = 63
_LOWEST_GELU, _GELU_ZERO = -0.17, 24
_TO_THE_END = 2**62


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    with safe_open(source / "model.safetensors", framework="np") as tensors:
        model = _Graph(tensors, config).model()
    onnx.save(model, target / "model.onnx")
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, target / name)


class _Graph:
    """Takes token `ids`, and the position table's row for each distance between two of n tokens.

    `rising` has the rows for the distances from -n up to n - 1, and `falling` for n down to 1 - n.
    """

    def __init__(self, tensors: Any, config: dict[str, Any]) -> None:
        self._tensors = tensors
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._width, self._epsilon = config["hidden_size"], config["layer_norm_eps"]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._texts = self._op("Shape", "ids", end=1)
        self._tokens = self._op("Shape", "ids", start=1)

    def model(self) -> onnx.ModelProto:
        op = self._op
        table = self._tensors.get_tensor("deberta.embeddings.word_embeddings.weight").astype(np.float16)
        state = op("Cast", op("Gather", table, "ids"), to=TensorProto.FLOAT)
        state = self._normalised(state, "deberta.embeddings")
        positions = self._positions()
        for index in range(self._layers):
            layer = f"deberta.encoder.layer.{index}"
            attended = self._attention(state, f"{layer}.attention.self", positions)
            if index == self._layers - 1:
                # The classifier reads only the first token, so the others need no more work.
                attended, state = (op("Gather", each, _integers(0), axis=1) for each in (attended, state))
            state = self._added(self._rounded(attended), state, f"{layer}.attention.output")
            inner = self._product(self._rounded(state), self._linear(f"{layer}.intermediate.dense"))
            state = self._added(self._rounded_gelu(inner), state, f"{layer}.output")
        pooled = op("Gemm", op("Flatten", state), *self._linear("pooler.dense"), transB=1)
        logits = op("Gemm", op("Gelu", pooled, domain=_RUNTIME), *self._linear("classifier"), transB=1)

        value = helper.make_tensor_value_info
        inputs = [
            value("ids", TensorProto.INT64, ["texts", "tokens"]),
            value("rising", TensorProto.INT64, ["distances"]),
            value("falling", TensorProto.INT64, ["distances"]),
        ]
        outputs = [value(logits, TensorProto.FLOAT, ["texts", "labels"])]
        graph = helper.make_graph(self._nodes, "entailment", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8)

    def _positions(self) -> Array:
        table = self._read("deberta.encoder.rel_embeddings.weight")
        weight, bias = self._linear("deberta.encoder.LayerNorm")
        spread = np.sqrt(table.var(1, keepdims=True) + self._epsilon)
        return np.asarray((table - table.mean(1, keepdims=True)) / spread * weight + bias)

    def _attention(self, state: str, name: str, positions: Array) -> str:
        """Each score is the sum of word to word, word to distance, and distance to word."""
        op, size = self._op, self._width // self._heads
        to_query, to_key, to_value = (self._linear(f"{name}.{it}_proj") for it in ("query", "key", "value"))
        scale = np.float32((3 * size) ** -0.5)
        to_query = to_query[0] * scale, to_query[1] * scale
        rounded = self._rounded(state)

        def by_head(linear: Linear) -> str:
            """Its axes are head, text, token and feature."""
            split = op("Reshape", self._product(rounded, linear), _integers(0, 0, self._heads, size))
            return op("Transpose", split, perm=[2, 0, 1, 3])

        def by_distance(words: str, linear: Linear, rows: str) -> str:
            table = (positions @ linear[0].T + linear[1]).reshape(-1, self._heads, size)
            used = op("Transpose", op("Gather", table, rows), perm=[1, 2, 0])
            return self._by_token(op("MatMul", op("Reshape", words, _integers(0, -1, size)), used))

        query, key, value = map(by_head, (to_query, to_key, to_value))
        scores = op("MatMul", query, op("Transpose", key, perm=[0, 1, 3, 2]))
        scores = op("Add", scores, by_distance(query, to_key, "falling"))
        from_keys = by_distance(key, to_query, "rising")
        scores = op("Add", scores, op("Transpose", from_keys, perm=[0, 1, 3, 2]))
        mixed = op("Transpose", op("MatMul", op("Softmax", scores), value), perm=[1, 2, 0, 3])
        return op("Reshape", mixed, _integers(0, 0, self._width))

    def _by_token(self, by_distance: str) -> str:
        """From each token's score for every distance to its score for every other token.

        Each token's scores start one place further left than those of the token before. Reading the same
        memory in rows that are one shorter lines them up, which is much quicker than picking them out.
        """
        op, tokens = self._op, self._tokens
        flat = op("Reshape", by_distance, op("Concat", _integers(0), self._texts, _integers(-1), axis=0))
        flat = op("Slice", flat, tokens, _integers(_TO_THE_END), _integers(2))
        rows = op("Reshape", flat, op("Concat", _integers(0, 0), tokens, _integers(-1), axis=0))
        return op("Slice", rows, _integers(0), tokens, _integers(3))

    def _added(self, change: Rounded, state: str, name: str) -> str:
        product = self._product(change, self._linear(f"{name}.dense"))
        return self._normalised(self._op("Add", product, state), name)

    def _normalised(self, state: str, name: str) -> str:
        return self._op(
            "LayerNormalization", state, *self._linear(f"{name}.LayerNorm"), epsilon=self._epsilon
        )

    def _rounded(self, state: str) -> Rounded:
        """Each token is scaled on its own: a few have values so large that one scale would erase the rest."""
        largest = self._op("ReduceMax", self._op("Abs", state), axes=[-1])
        return self._in_bytes(state, self._op("Div", largest, np.array(127, np.float32)), zero=128)

    def _rounded_gelu(self, state: str) -> Rounded:
        """GELU is never far below zero, so nearly all of a byte's range goes to what is above."""
        op = self._op
        state = op("Gelu", state, domain=_RUNTIME)
        step = op("Div", op("ReduceMax", state, axes=[-1]), np.array(255 - _GELU_ZERO, np.float32))
        step = op("Max", step, np.array(-_LOWEST_GELU / _GELU_ZERO, np.float32))
        return self._in_bytes(state, step, _GELU_ZERO)

    def _in_bytes(self, state: str, step: str, zero: int) -> Rounded:
        op, zero_point = self._op, np.array(zero, np.uint8)
        steps = op("Reshape", step, _integers(-1))
        zeros = op("Expand", zero_point, op("Shape", steps))
        rows = op("QuantizeLinear", op("Flatten", state, axis=2), steps, zeros, axis=0)
        return op("Reshape", rows, op("Shape", state)), step, zero_point

    def _product(self, state: Rounded, linear: Linear) -> str:
        op, (values, step, zero), (weight, bias) = self._op, state, linear
        steps = np.abs(weight).max(1) / _LARGEST_WEIGHT
        rounded = np.round(weight / steps[:, None]).T.astype(np.int8)
        one = np.array(1, np.float32)
        product = op("MatMulIntegerToFloat", values, rounded, one, steps, zero, domain=_RUNTIME)
        return op("Add", op("Mul", product, step), bias)

    def _linear(self, name: str) -> Linear:
        return self._read(f"{name}.weight"), self._read(f"{name}.bias")

    def _read(self, name: str) -> Array:
        return np.asarray(self._tensors.get_tensor(name), np.float32)

    def _op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name


def _integers(*values: int) -> Array:
    return np.array(values, np.int64)
