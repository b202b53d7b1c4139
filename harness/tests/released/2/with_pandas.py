"""Uses the public names for pandas."""

import pandas as pd

import uniqbench
from uniqbench.pandas import factorize, unique

TOWNS = pd.Series(["Rome", None, "Oslo", "Rome"] * 2000)

codes, uniques = factorize(TOWNS, sort=True, use_na_sentinel=True)
assert (codes[:4].tolist(), list(uniques)) == ([1, -1, 0, 1], ["Oslo", "Rome"])
assert len(unique(TOWNS)) == 3

codes, uniques = factorize(pd.DataFrame({"user": [7, 8, 7], "page": ["home"] * 3}))
assert (codes.tolist(), uniques["user"].tolist()) == ([0, 1, 0], [7, 8])

assert uniqbench.unique(TOWNS.dropna()).values.tolist() == ["Oslo", "Rome"]
words = uniqbench.Strings(offsets=[0, 2, 4], data=b"tobe")
assert list(words.to_pandas()) == words.to_arrow().to_pylist() == ["to", "be"]
