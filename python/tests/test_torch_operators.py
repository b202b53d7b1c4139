"""`uniqbench.torch` against PyTorch itself. It runs in a Python that has PyTorch 2."""

import contextlib
import io
import os
import runpy
import warnings

import pytest
from conftest import RELEASED, run_python
from hypothesis import given
from hypothesis import strategies as st

torch = pytest.importorskip("torch", "2.9", reason="configure with UNIQ_TORCH2_PYTHON")

import uniqbench.torch as ours  # noqa: E402
from uniqbench import _torch_kernels  # noqa: E402

DTYPES = [*sorted(_torch_kernels.DTYPES, key=str), torch.complex64, torch.float8_e4m3fn]
FLAGS = st.booleans()
DIMS = st.none() | st.integers(-4, 3)


@pytest.fixture(autouse=True)
def _handle_small_tensors(monkeypatch):
    monkeypatch.setattr(_torch_kernels, "FEWEST_TO_SORT", 1)
    monkeypatch.setattr(_torch_kernels, "FEWEST_TO_SCAN", 1)


@pytest.fixture
def kernel_calls(monkeypatch):
    calls, call = [], _torch_kernels.call
    monkeypatch.setattr(_torch_kernels, "call", lambda *a: calls.append(a) or call(*a))
    return calls


@st.composite
def tensors(draw):
    shape = draw(st.lists(st.integers(0, 5), max_size=3))
    generator = torch.Generator().manual_seed(draw(st.integers(0, 2**16)))
    x = torch.randint(-1, draw(st.sampled_from([1, 3, 100])), shape, generator=generator)
    x = x.to(draw(st.sampled_from(DTYPES)))
    if shape and shape[0] > 0:
        views = [x, x[::2], x[1:], x.transpose(0, -1), x[:1].expand(3, *shape[1:])]
        x = views[draw(st.integers(0, len(views) - 1))]
    return x


def outcome(function, *arguments, **options):
    """Everything that a program can tell of an answer or an error, apart from strides."""
    try:
        answer = function(*arguments, **options)
    except (RuntimeError, IndexError, TypeError) as error:
        return type(error), str(error).partition("\n")[0]
    outputs = answer if isinstance(answer, tuple) else [answer]
    return type(answer), [(t.dtype, t.shape, repr(t.tolist()), t.requires_grad) for t in outputs]


def assert_as_pytorch(name, *arguments, **options):
    expected = outcome(getattr(torch, name), *arguments, **options)
    assert outcome(getattr(ours, name), *arguments, **options) == expected
    with ours.enable():
        assert outcome(getattr(torch, name), *arguments, **options) == expected


@given(tensors(), FLAGS, FLAGS, FLAGS, DIMS)
def test_unique_has_pytorchs_answers_and_errors(x, is_sorted, inverse, counts, dim):
    assert_as_pytorch("unique", x, is_sorted, inverse, counts, dim)


@given(tensors(), FLAGS, FLAGS, DIMS)
def test_unique_consecutive_has_pytorchs_answers_and_errors(x, inverse, counts, dim):
    assert_as_pytorch(
        "unique_consecutive", x, return_inverse=inverse, return_counts=counts, dim=dim
    )


@given(tensors(), FLAGS, FLAGS, DIMS)
def test_each_overridden_operator_has_the_outputs_of_the_original(x, inverse, counts, dim):
    aten = torch.ops.aten
    for call in [
        (aten._unique, x, True, inverse),
        (aten._unique2, x, True, inverse, counts),
        (aten.unique_dim, x, dim or 0, True, inverse, counts),
        (aten.unique_consecutive, x, inverse, counts, dim),
        (aten.unique_dim_consecutive, x, dim or 0, inverse, counts),
    ]:
        expected = outcome(*call)
        with ours.enable():
            assert outcome(*call) == expected


@pytest.mark.parametrize(
    "x",
    [
        torch.tensor([2.0, float("nan"), 2.0, float("inf")]),
        torch.tensor([2.0, 1.0, 2.0], requires_grad=True),
        torch.nn.Parameter(torch.tensor([2.0, 1.0, 2.0])),
        torch.tensor([2j, 1j, 2j]).conj().imag,
        torch.eye(2).to_sparse(),
        [2, 1, 2],
    ],
)
@pytest.mark.parametrize("name", ["unique", "unique_consecutive"])
def test_unusual_inputs(name, x):
    assert_as_pytorch(name, x, return_inverse=True, return_counts=True)
    assert_as_pytorch(name, x, return_inverse="yes")


@pytest.mark.parametrize("unique", [ours.unique, torch.unique])
def test_there_is_no_derivative(unique):
    with ours.enable(), pytest.raises(NotImplementedError, match="derivative"):
        unique(torch.ones(3, requires_grad=True)).sum().backward()


def test_the_input_and_the_outputs_stay_resizable():
    x = torch.tensor([2, 1, 2])
    with ours.enable():
        outputs = torch.unique(x, return_inverse=True, return_counts=True)
    assert [len(tensor.resize_(1000)) for tensor in (x, *outputs)] == [1000] * 4


def test_enable_and_disable_nest_and_say_nothing(kernel_calls):
    def is_ours():
        kernel_calls.clear()
        torch.tensor([1]).unique()
        return bool(kernel_calls)

    with warnings.catch_warnings(action="error"):
        assert not is_ours()
        ours.enable()
        ours.enable()
        assert is_ours()
        with ours.disable():
            assert not is_ours()
            with contextlib.suppress(KeyError), ours.enable():
                assert is_ours()
                raise KeyError
            assert not is_ours()
        assert is_ours()
        ours.disable()
        assert not is_ours()


def test_calls_that_pytorch_answers_sooner_are_left_to_it(monkeypatch):
    monkeypatch.undo()

    def is_ours(x, order, dim=None):
        return _torch_kernels.unique(x, order, False, False, dim) is not None

    x = torch.arange(1000)
    assert [is_ours(x[:10], "sorted"), is_ours(x, "sorted")] == [False, True]
    assert [is_ours(x.bool(), "sorted"), is_ours(x, "consecutive")] == [False, False]
    assert is_ours(x.view(-1, 2), "consecutive", 0)
    assert is_ours(x.repeat(200), "consecutive")


def test_the_first_enable_of_a_process_prints_nothing():
    assert run_python("import uniqbench.torch; uniqbench.torch.enable()") == ""


def test_cuda_is_taken_only_when_asked_for():
    def overridden():
        table = torch._C._dispatch_dump("aten::_unique2").splitlines()
        return {line.split(":")[0] for line in table if "_torch_override.py" in line}

    with ours.enable():
        assert overridden() == {"CPU"}
    assert overridden() == set()
    if not torch._C._dispatch_has_kernel_for_dispatch_key("aten::_unique2", "CUDA"):
        with pytest.raises(RuntimeError, match="built without CUDA"):
            ours.enable(cuda=True)
        assert overridden() == set()


@pytest.mark.parametrize("threads", [1, 2])
def test_it_starts_no_threads_beside_those_that_pytorch_is_set_to(threads):
    printed = run_python(f"""
        import os, torch, uniqbench.torch
        torch.set_num_threads({threads})
        x = torch.randint(2**40, (200_000,)).repeat(5)
        expected = torch.unique(x, return_inverse=True)
        before = len(os.listdir("/proc/self/task"))
        uniqbench.torch.enable()
        assert all(map(torch.equal, torch.unique(x, return_inverse=True), expected))
        print(len(os.listdir("/proc/self/task")) - before)
    """)
    assert printed == "0\n"


def test_a_forked_worker_can_call_it_after_its_parent_has():
    x = torch.randint(2**40, (200_000,))

    def count(batch):
        return len(torch.unique(x, return_inverse=True)[0])

    with ours.enable():
        expected = count(None)
        loader = torch.utils.data.DataLoader(range(2), num_workers=1, collate_fn=count, timeout=60)
        assert list(loader) == [expected] * 2


@given(st.lists(st.lists(st.integers(0, 4), max_size=6), max_size=5), FLAGS)
def test_a_segmented_call_equals_the_separate_calls(tables, is_sorted):
    x = torch.tensor([key for table in tables for key in table], dtype=torch.int32)
    segments = torch.tensor([0, *map(len, tables)]).cumsum(0)
    values, inverse, counts, offsets = ours.segmented_unique(x, segments, is_sorted, True, True)
    assert torch.equal(values[inverse], x)
    for table, start, end in zip(tables, offsets[:-1], offsets[1:], strict=True):
        distinct = sorted(set(table)) if is_sorted else list(dict.fromkeys(table))
        assert values[start:end].tolist() == distinct
        assert counts[start:end].tolist() == [table.count(key) for key in distinct]
    assert len(ours.segmented_unique(x, segments)) == 2


def test_bad_segments_are_refused():
    with pytest.raises(ValueError, match="must start at 0"):
        ours.segmented_unique(torch.arange(3), torch.tensor([1, 3]))


ROWS = torch.tensor([[3, 1, 3], [3, 1, 3], [0, 1, 0]])


@pytest.mark.parametrize("flag", [False, True])
@pytest.mark.parametrize(
    ("x", "dim"), [(ROWS, None), (ROWS, 0), (ROWS.float(), -1), (ROWS[0], 0), (ROWS[:0], None)]
)
@pytest.mark.parametrize("name", ["unique", "unique_consecutive"])
def test_the_operators_pass_opcheck(name, x, dim, flag):
    torch.library.opcheck(getattr(torch.ops.uniqbench, name).default, (x, flag, flag, dim))


@pytest.mark.parametrize("flag", [False, True])
def test_the_segmented_operator_passes_opcheck(flag):
    arguments = ROWS.flatten(), torch.tensor([0, 4, 9]), flag, flag, flag
    torch.library.opcheck(torch.ops.uniqbench.segmented_unique.default, arguments)


class Model(torch.nn.Module):
    def forward(self, ids, segments):
        values, inverse = ours.unique(ids, return_inverse=True)
        runs = ours.unique_consecutive(ids.reshape(-1, 1), dim=0)
        joined, where, offsets = ours.segmented_unique(ids, segments, return_inverse=True)
        return (values * 2)[inverse] + joined[where] + runs.sum() + offsets[-1]


def batch(length):
    return torch.arange(length) // 2 % 5, torch.tensor([0, 3, length])


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_model_compiles_to_one_graph(monkeypatch, tmp_path, kernel_calls, backend):
    monkeypatch.setitem(os.environ, "TORCHINDUCTOR_CACHE_DIR", str(tmp_path))
    compiled = torch.compile(Model(), fullgraph=True, backend=backend, dynamic=True)
    for length in [8, 30]:
        expected = Model()(*batch(length))
        kernel_calls.clear()
        assert torch.equal(compiled(*batch(length)), expected)
        assert len(kernel_calls) == 3


def test_a_model_is_exported_saved_and_loaded():
    shapes = {0: torch.export.Dim.DYNAMIC}, None
    file = io.BytesIO()
    torch.export.save(torch.export.export(Model(), batch(8), dynamic_shapes=shapes), file)
    loaded = torch.export.load(io.BytesIO(file.getvalue()))
    assert "uniqbench.segmented_unique" in str(loaded.graph)
    assert torch.equal(loaded.module()(*batch(30)), Model()(*batch(30)))


def test_a_compiled_torch_unique_runs_our_kernel_after_enable(kernel_calls):
    double = torch.compile(lambda x: torch.unique(x) * 2, fullgraph=True, backend="aot_eager")
    with ours.enable():
        assert double(ROWS).tolist() == [0, 2, 6]
    assert len(kernel_calls) == 1


def test_a_script_for_a_released_version_still_works():
    runpy.run_path(RELEASED / "2/with_torch.py")
