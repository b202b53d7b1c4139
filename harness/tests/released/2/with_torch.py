"""Uses the public names for PyTorch. An exported program calls the operators as this does."""

import torch

import uniqbench.torch

IDS = torch.tensor([5, 3, 5, 3, 3])
SEGMENTS = torch.tensor([0, 3, 3, 5])


def lists(outputs):
    return [output.tolist() for output in outputs]


with uniqbench.torch.enable(cuda=False), uniqbench.torch.disable():
    assert torch.unique(IDS).tolist() == [3, 5]

SORTED = [[3, 5], [1, 0, 1, 0, 0], [3, 2]]
RUNS = [[5, 3, 5, 3], [0, 1, 2, 3, 3], [1, 1, 1, 2]]
TABLES = [[5, 3, 3], [0, 1, 0, 2, 2], [2, 1, 2], [0, 2, 2, 3]]
for names in (uniqbench.torch, torch.ops.uniqbench):
    asked = {"input": IDS, "return_inverse": True, "return_counts": True}
    assert lists(names.unique(**asked, dim=None)) == SORTED
    assert lists(names.unique_consecutive(**asked, dim=None)) == RUNS
    assert lists(names.segmented_unique(**asked, segments=SEGMENTS, sorted=False)) == TABLES

operators = torch.ops.uniqbench
assert lists(operators.unique.default(IDS, True, True, 0)) == SORTED
assert lists(operators.unique_consecutive.default(IDS, True, True, 0)) == RUNS
assert lists(operators.segmented_unique.default(IDS, SEGMENTS, False, True, True)) == TABLES
