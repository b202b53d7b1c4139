"""Uses the public names that release 2 added, except those for PyTorch and pandas."""

import copy
import json
import tempfile
from pathlib import Path

import numpy as np

import uniqbench

HERE = Path(__file__).parent
IDS = np.array([5, 3, 5, 3, 3])

tables = uniqbench.unique(IDS, order="first", segments=[0, 3, 3, 5], positions=True)
values, inverse, counts, positions, group_offsets = tables
assert (values.tolist(), inverse.tolist()) == ([5, 3, 3], [0, 1, 0, 2, 2])
assert tables.positions.tolist() == positions.tolist() == [0, 2, 1, 3, 4]
assert tables.group_offsets.tolist() == group_offsets.tolist() == [0, 2, 2, 3]
many = uniqbench.unique_many([IDS, IDS[3:]], order="first")
assert [result.values.tolist() for result in many] == [[5, 3], [3]]
assert uniqbench.unique(IDS, size=4, fill_value=-1).values.tolist() == [3, 5, -1, -1]
assert uniqbench.unique(IDS, size=3, like="jax").values.tolist() == [3, 5, 3]

words = uniqbench.Strings(offsets=[0, 2, 4, 6], data=b"tobeto")
assert (words[1], list(words[1:])) == (b"be", [b"be", b"to"])
assert callable(words.to_arrow)
assert callable(words.to_pandas)
assert copy.copy(uniqbench.Workspace(limit_bytes=2**20)).bytes == 0
uniqbench.release_kept_memory()

assert Path(uniqbench.get_include(), "uniq/plugin.h").is_file()

assert {cell["duplicate_ratio"] for cell in uniqbench.load(HERE / "run")} >= {0.9}
figure = uniqbench.plot(
    HERE / "run", x="size", facet=["dtype"], where={"dtype": "int64"}, backends=["auto"], width=3.3
)
assert figure.axes

stored = json.loads((HERE / "recording.json").read_text())
replayed = uniqbench.recommend(str(HERE / "recording")).details
assert replayed.keys() >= stored.keys()
for now, then in zip(replayed["places"], stored["places"], strict=True):
    assert now.keys() >= then.keys()
    for field in ("function", "file", "line", "source", "calls", "replayed_calls", "seconds"):
        assert now[field] == then[field]

with tempfile.TemporaryDirectory() as folder:
    with uniqbench.record(folder, max_calls=10, max_bytes=2**20):
        np.unique(IDS)
    assert uniqbench.recommend(folder).details["places"][0]["calls"] == 1

    advice = uniqbench.recommend(
        uniqbench.generate("int64", 1e4, 0.99),
        segments=[0, 4000, 10000],
        size=300,
        fill_value=-1,
        heap="cold",
        backends="flat_hash",
        policy_out=None,
        force=True,
    )
    assert advice.backend == "flat_hash"
