"""torch.unique on the GPU."""

from libraries.base import Peer
from libraries.torch import Torch


class TorchCuda(Torch):
    device = "cuda"


PEER = Peer("torch", TorchCuda)
