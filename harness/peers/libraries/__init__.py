"""The peers. A new one also needs its line in measure/abilities.cpp."""

from libraries.arrow import Arrow
from libraries.base import Peer
from libraries.cupy import CuPy
from libraries.numpy import NumPy, NumPySort
from libraries.pandas import Pandas
from libraries.polars import Polars, PolarsRank
from libraries.tensorflow import TensorFlow
from libraries.torch import Torch

PEERS = {
    "numpy": Peer("numpy", NumPy),
    "numpy_sort": Peer("numpy", NumPySort),
    "pandas": Peer("pandas", Pandas),
    "arrow": Peer("pyarrow", Arrow),
    "polars": Peer("polars", Polars),
    "polars_rank": Peer("polars", PolarsRank),
    "tensorflow": Peer("tensorflow", TensorFlow),
    "torch": Peer("torch", Torch),
    "torch_cuda": Peer("torch", Torch, on_gpu=True),
    "cupy": Peer("cupy", CuPy, on_gpu=True),
}
