"""Tensors through DLPack, against PyTorch on the CPU."""

import gc
import importlib
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pyarrow as pa
import pytest
from conftest import import_torch
from hypothesis import given
from hypothesis import strategies as st
from strategies import arrays, axes, strided, unaligned

import uniqbench
from uniqbench._keys import keys_to_time

torch = import_torch()
DTYPES = ["u1", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]


@st.composite
def tensors(draw, **limits):
    layout = draw(st.sampled_from([np.copy, strided, lambda x: x.copy().T]))
    x = torch.from_dlpack(layout(draw(arrays(DTYPES, **limits))))
    return x.bfloat16() if x.dtype == torch.float32 and draw(st.booleans()) else x


def widened(x):
    """Not every PyTorch has a unique for 16-bit floats on the CPU."""
    return x.float() if x.dtype in (torch.float16, torch.bfloat16) else x


def assert_same_tensors(ours, theirs, dtype):
    values, *indices = theirs
    for pair in zip(ours, (values.to(dtype), *indices), strict=True):
        assert type(pair[0]) is torch.Tensor
        torch.testing.assert_close(*pair, rtol=0, atol=0, equal_nan=True)


@given(tensors(nans=False))
def test_a_flat_call_gives_pytorchs_answer(x):
    theirs = torch.unique(widened(x), return_inverse=True, return_counts=True)
    assert_same_tensors(uniqbench.unique(x, like="torch"), theirs, x.dtype)


# PyTorch refuses most empty dimensions with `dim`, and its sort then has no place for NaN.
@given(
    tensors(nans=False, min_dims=1, min_side=1),
    st.sampled_from(["sorted", "consecutive"]),
    st.data(),
)
def test_a_call_with_an_axis_gives_pytorchs_answer(x, order, data):
    axis = data.draw(axes(x).filter(lambda axis: axis is not None))
    function = torch.unique if order == "sorted" else torch.unique_consecutive
    # PyTorch 1 swaps the axis with the first, and so compares the others in another order.
    rows = widened(x).movedim(axis, 0)
    values, *indices = function(rows, return_inverse=True, return_counts=True, dim=0)
    theirs = values.movedim(0, axis), *indices
    assert_same_tensors(uniqbench.unique(x, order, axis=axis, like="torch"), theirs, x.dtype)


@given(tensors())
def test_consecutive_order_gives_pytorchs_answer(x):
    theirs = torch.unique_consecutive(widened(x), return_inverse=True, return_counts=True)
    assert_same_tensors(uniqbench.unique(x, "consecutive", like="torch"), theirs, x.dtype)


@given(tensors())
def test_each_nan_is_a_group_as_in_pytorch(x):
    """Where PyTorch's NaNs stand depends on its version, so only the groups are compared."""
    values, inverse, counts = uniqbench.unique(x, like="torch")
    numbers, their_counts = torch.unique(widened(x)[x == x], return_counts=True)
    nans = int((x != x).sum())
    assert values[: len(numbers)].tolist() == numbers.tolist()
    assert counts.tolist() == their_counts.tolist() + [1] * nans
    torch.testing.assert_close(values[inverse], x, rtol=0, atol=0, equal_nan=True)


def test_all_bfloat16_patterns():
    x = torch.arange(-(2**15), 2**15).short().view(torch.bfloat16)
    sizes = [uniqbench.unique(x, nan=nan).groups for nan in ("merge", "distinct", "bitwise")]
    assert sizes == [65_282, 65_535, 65_536]


def test_a_parameter_and_a_lazily_negated_view_are_read_by_their_values():
    parameter = torch.nn.Parameter(torch.tensor([2.0, 1.0, 2.0]))
    assert uniqbench.unique(parameter).values.tolist() == [1, 2]
    assert uniqbench.unique(torch.tensor([1j, 2j]).conj().imag).values.tolist() == [-2, -1]


def test_outputs_outlive_the_input_and_the_result():
    values = uniqbench.unique(torch.arange(100_000) % 50_000).values
    gc.collect()
    uniqbench.unique(torch.arange(100_000) + 7)
    values += 1
    assert torch.equal(values, torch.arange(1, 50_001))
    assert values.data_ptr() % 64 == 0


def test_the_number_of_groups_of_tvm_is_a_tensor_too():
    count = uniqbench.unique(torch.tensor([5, 5, 6]), like="tvm").num_unique
    assert (count.tolist(), count.dtype) == ([2], torch.int32)


@pytest.mark.parametrize(
    "x",
    [
        torch.zeros(2, dtype=torch.complex64),
        torch.eye(2).to_sparse(),
        torch.zeros(2, device="meta"),
    ],
)
def test_a_tensor_that_cannot_be_read_is_a_type_error(x):
    with pytest.raises(TypeError, match=r"complex|sparse|meta") as refusal:
        uniqbench.unique(x)
    assert "dlpack" not in str(refusal.value).lower()


def with_storage_of(size, view):
    view.storage().resize_(size)
    return view


def fake_slice():
    with importlib.import_module("torch._subclasses").FakeTensorMode():
        return torch.empty(100)[5:]


@pytest.mark.parametrize("call", [uniqbench.unique, keys_to_time])
@pytest.mark.parametrize(
    "make",
    [
        lambda: with_storage_of(0, torch.arange(100)[5:]),
        lambda: with_storage_of(98, torch.arange(100)[::2]),
        fake_slice,
    ],
)
def test_a_tensor_without_memory_behind_it_is_a_value_error(make, call):
    with pytest.raises(ValueError, match="storage"):
        call(make())


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.bool, torch.int16])
def test_a_policy_and_recommend_read_a_tensor_in_its_own_dtype(dtype):
    keys = keys_to_time(torch.tensor([1.0, 0, 1], requires_grad=True).to(dtype))
    assert keys.dtype == {torch.bfloat16: "V2", torch.bool: "?", torch.int16: "i2"}[dtype]
    assert uniqbench.unique(keys).counts.tolist() == [1, 2]


class Producer:
    """Of no framework that we know, and from before DLPack had versions."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return 1, 0


@pytest.mark.parametrize("make", [Producer, lambda x: Producer(unaligned(x)), pa.array])
def test_another_producer_gets_numpy_arrays(make):
    values, inverse, _ = uniqbench.unique(make(np.array([9, 4, 9], np.uint32)))
    assert (type(values), values.dtype) == (np.ndarray, np.uint32)
    assert (values.tolist(), inverse.tolist()) == ([4, 9], [1, 0, 1])


def test_another_producer_gets_bfloat16_values_through_dlpack():
    values = uniqbench.unique(Producer(torch.tensor([2, 1, 2], dtype=torch.bfloat16))).values
    assert torch.from_dlpack(values).tolist() == [1, 2]


def test_an_array_api_producer_gets_its_own_arrays():
    class WithNamespace(Producer):
        def __array_namespace__(self):
            return torch

    result = uniqbench.unique(WithNamespace(np.array([9, 4, 9])))
    assert torch.equal(result.values, torch.tensor([4, 9]))


@pytest.mark.parametrize("junk", [None, 7, "dltensor"])
def test_a_producer_that_gives_no_capsule_is_a_type_error(junk):
    class Broken(Producer):
        def __dlpack__(self):
            return junk

    with pytest.raises(TypeError, match="capsule"):
        uniqbench.unique(Broken(None))


def test_tensorflows_strings_are_refused_before_it_can_abort(monkeypatch):
    class EagerTensor(Producer):
        __module__ = "tensorflow.python.framework.ops"
        dtype = SimpleNamespace(name="string", is_integer=False, is_floating=False, is_bool=False)

    monkeypatch.setitem(sys.modules, "tensorflow", Mock())
    with pytest.raises(TypeError, match=r"dtype .*string.* NumPy array"):
        uniqbench.unique(EagerTensor(None))
