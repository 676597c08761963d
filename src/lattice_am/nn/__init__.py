"""Any operator on PyTorch's tensors, with gradients. It needs the extra `torch`."""

try:
    import torch  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("lattice_am.nn needs PyTorch: the extra 'torch'") from error

from lattice_am.nn.functional import compose, product, residuum, subproduct
from lattice_am.nn.layers import Dilation, Erosion

__all__ = ["Dilation", "Erosion", "compose", "product", "residuum", "subproduct"]
