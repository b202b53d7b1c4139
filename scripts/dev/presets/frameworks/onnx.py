"""ONNX's Unique in its reference evaluator, with the names of the operator's schema."""

import importlib
from typing import Any

import numpy as np
from case import NUMBERS, Array, Case

from frameworks.base import Bug, Framework
from frameworks.numpy import NAN_FIRST

# The version of the operator set that brought Unique, and that of the format which goes with it.
OPSET = 11
IR_VERSION = 6


class Onnx(Framework):
    preset = module_name = "onnx"
    requirements: tuple[str, ...] = ("onnx",)
    dtypes: tuple[str, ...] = (*NUMBERS, "string")
    strings_are_text = True
    orders = (None, "first")
    bugs: tuple[Bug, ...] = (
        NAN_FIRST,
        Bug(
            "string-rows",
            lambda case: case.x.dtype == "string" and case.has_rows,
            Case.of([[b"a"]], "string", axis=0),
        ),
    )

    def __init__(self) -> None:
        super().__init__()
        self.onnx = importlib.import_module("onnx")
        self.names = [output.name for output in self.onnx.defs.get_schema("Unique").outputs]

    def model(self, case: Case, x: Array) -> Any:  # noqa: ANN401
        helper = self.onnx.helper
        is_sorted = 0 if case.order == "first" else None
        node = helper.make_node("Unique", ["X"], self.names, axis=case.axis, sorted=is_sorted)
        source = helper.make_tensor_value_info("X", helper.np_dtype_to_tensor_dtype(x.dtype), None)
        outputs = [helper.make_empty_tensor_value_info(name) for name in self.names]
        graph = helper.make_graph([node], "unique", [source], outputs)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

    def session(self, model: Any) -> Any:  # noqa: ANN401
        return importlib.import_module("onnx.reference").ReferenceEvaluator(model)

    def unique(self, case: Case) -> dict[str, Array]:
        x = case.x.array()
        is_text = case.x.dtype == "string"
        if is_text:
            x = np.array([string.decode() for string in x.flat], object).reshape(x.shape)
        y, *indices = self.session(self.model(case, x)).run(None, {"X": x})
        if is_text:
            y = np.array([string.encode() for string in y.flat], object).reshape(y.shape)
        return dict(zip(self.names, [y, *indices], strict=True))
