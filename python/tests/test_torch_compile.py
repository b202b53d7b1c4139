"""`torch.compile`, which Debian's PyTorch lacks. TORCH2_PYTHON names a Python with PyTorch 2."""

import os
import sys

import pytest
from conftest import run_python

CHECKS = """
import logging, warnings, numpy as np
warnings.filterwarnings("error", message=".*Dynamo")
torch._logging.set_logs(dynamo=logging.ERROR)
graphs = []

def compiled(function):
    torch.compiler.reset()
    graphs.clear()
    return torch.compile(function, backend=lambda graph, inputs: graphs.append(graph) or graph)

def model(x, workspace):
    values, *_ = result = uniqbench.unique(x.flatten() * 2, like="tensorflow", workspace=workspace)
    return values[result.idx] + 1

# More kinds of input than PyTorch compiles one function for.
run = compiled(model)
for dtype in [torch.int8, torch.int16, torch.int32, torch.int64, torch.float32]:
    for shape in [(6,), (2, 3)]:
        x = (torch.arange(6) % 4).to(dtype).reshape(shape)
        assert torch.equal(run(x, uniqbench.Workspace()), x.flatten() * 2 + 1)
assert len(graphs) >= 2, "the code before and after the call is compiled"

keys = np.array([3, 1, 3, 2])
for name in uniqbench.numpy.__all__:
    ours = getattr(uniqbench.numpy, name)
    np.testing.assert_equal(compiled(lambda x: ours(x * 2))(keys), ours(keys * 2))
print("done")
"""


@pytest.fixture
def torch_2(monkeypatch):
    if not os.environ.get("TORCH2_PYTHON"):
        pytest.skip("configure with UNIQ_TORCH2_PYTHON, a Python that has PyTorch 2")
    monkeypatch.setattr(sys, "executable", os.environ["TORCH2_PYTHON"])


@pytest.mark.usefixtures("torch_2")
@pytest.mark.parametrize("imports", ["uniqbench, torch", "torch, torch._dynamo, uniqbench"])
def test_a_compiled_function_calls_us_through_a_graph_break(imports):
    assert run_python(f"import {imports}\n{CHECKS}") == "done\n"


def test_a_call_does_not_import_pytorch():
    printed = run_python("""
        import sys, uniqbench
        uniqbench.unique([1]), uniqbench.numpy.unique([1])
        print("torch" in sys.modules)
    """)
    assert printed == "False\n"


def test_a_pytorch_without_the_compiler_module_is_left_alone():
    printed = run_python("""
        import sys, types, uniqbench
        sys.modules["torch"] = sys.modules["torch._dynamo"] = types.ModuleType("torch")
        print(uniqbench.unique([1, 1]).groups)
    """)
    assert printed == "1\n"
