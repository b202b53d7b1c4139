"""The same model as in onnx.py, run by onnxruntime on the CPU."""

from math import nan
from typing import Any

from case import Case

from frameworks.base import Bug
from frameworks.onnx import Onnx


class OnnxRuntime(Onnx):
    module_name = "onnxruntime"
    requirements = ("onnx", "onnxruntime")
    dtypes = ("int8", "int64", "float16", "float32", "float64", "string")
    bugs = (
        Bug("nan-joins", lambda case: case.nans > 0, Case.of([nan, 1, 2], "float32")),
        Bug("empty-rows", lambda case: case.has_empty_rows, Case.of([[], []], "int8", axis=0)),
    )

    def session(self, model: Any) -> Any:  # noqa: ANN401
        return self.module.InferenceSession(
            model.SerializeToString(), providers=["CPUExecutionProvider"]
        )
