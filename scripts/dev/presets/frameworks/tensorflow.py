"""TensorFlow's UniqueWithCounts, and its V2 for an axis."""

import os

import numpy as np
from case import NUMBERS, Array, Case

from frameworks.base import Bug, Framework

# Subnormals of float16 are widened to normal numbers before they are compared.
LEAST_NORMAL = {"bfloat16": 2.0**-126, "float32": 2.0**-126, "float64": 2.0**-1022}


def has_subnormals(case: Case) -> bool:
    sizes = np.abs(case.floats())
    return bool(((sizes > 0) & (sizes < LEAST_NORMAL.get(case.x.dtype, 0))).any())


class TensorFlow(Framework):
    preset = module_name = "tensorflow"
    requirements = ("tensorflow",)
    dtypes = (*NUMBERS, "bfloat16", "string")
    ranks = (1, 2, 3, 4)
    index_types = (None, "int64")
    bugs = (
        Bug(
            "two-zeros",
            lambda case: case.x.dtype in ("float16", "bfloat16") and case.has_both_zeros,
            Case.of([0.0, -0.0], "float16"),
        ),
        Bug(
            "subnormals",
            has_subnormals,
            Case.of([0, 1e-45], "float32"),
        ),
    )

    def __init__(self) -> None:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
        super().__init__()

    @staticmethod
    def takes(case: Case) -> bool:
        return case.rank == 1 or case.axis is not None

    def unique(self, case: Case) -> dict[str, Array]:
        tf = self.module
        x = tf.constant(case.x.array(), case.x.dtype)
        options = {"out_idx": case.index_type} if case.index_type else {}
        if case.axis is None:
            outputs = tf.raw_ops.UniqueWithCounts(x=x, **options)
        else:
            outputs = tf.raw_ops.UniqueWithCountsV2(x=x, axis=[case.axis], **options)
        return {name: output.numpy() for name, output in outputs._asdict().items()}
