"""Forward and backward through `lattice_am.nn`, in float32 on the CPU."""

import importlib.util
import sys
from functools import partial

import lattice_am as la
from benchmarks.common import header, row, show_ratio, show_time
from benchmarks.processes import python
from benchmarks.products import rested

# The high-water mark is reset once a small product has loaded the kernels.
PEAK = """
import re, sys, torch
from pathlib import Path
from lattice_am import nn

def kibibytes(field):
    return int(re.search(field + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1])

def work(A, B):
    params = {"p": torch.tensor(2.0, requires_grad=True)} if sys.argv[2] == "p" else {}
    nn.compose(A, B, sys.argv[1], **params).sum().backward()

small, large = ([torch.rand(n, n, requires_grad=True) for _ in "AB"] for n in (128, 1024))
work(*small)
Path("/proc/self/clear_refs").write_text("5")
before = kibibytes("VmRSS")
work(*large)
print(kibibytes("VmHWM") - before)
"""


def gradients():
    if importlib.util.find_spec("torch") is None:
        print("(PyTorch is not installed; `make test-torch` installs it)")
        return
    import torch
    from tropical_gemm.pytorch import tropical_maxplus_matmul

    from lattice_am import nn

    torch.manual_seed(0)
    torch.set_num_threads(la.get_threads())

    def both_ways(function, A, B):
        result = function(A, B)
        return result, *torch.autograd.grad(result, (A, B), torch.ones_like(result))

    def broadcast(operation):
        return lambda A, B: operation(A[..., None], B[..., None, :, :]).max(-2).values

    header("forward and backward", "this library", "peer", "its time", "ratio")
    for shape, spec, peer, theirs in (
        ((256, 784, 256), "product", "broadcasting", broadcast(torch.mul)),
        ((256, 784, 256), "minimum", "broadcasting", broadcast(torch.minimum)),
        ((256, 784, 256), "max-plus", "broadcasting", broadcast(torch.add)),
        ((10_000, 8, 8, 8), "product", "broadcasting", broadcast(torch.mul)),
        ((1024, 1024, 1024), "max-plus", "tropical-gemm", tropical_maxplus_matmul),
    ):
        *batch, m, k, n = shape
        A, B = (torch.rand(*batch, *sides, requires_grad=True) for sides in ((m, k), (k, n)))
        ours = partial(both_ways, partial(nn.compose, algebra=spec), A, B)
        torch.testing.assert_close(ours(), both_ways(theirs, A, B))
        own, other = rested(ours), rested(partial(both_ways, theirs, A, B))
        work = f"{' × '.join(map(str, shape))}, `{spec}`"
        row(work, show_time(own), peer, show_time(other), show_ratio(other / own))


def peak_memory():
    if importlib.util.find_spec("torch") is None or sys.platform != "linux":
        print("(this needs PyTorch, and Linux's /proc)")
        return
    header("forward and backward at 1024³", "peak memory beyond the operands")
    for spec, learnt in ("max-plus", ""), ("product", ""), ("frank:2", "p"):
        python(PEAK, spec, learnt)
        megabytes = float(python(PEAK, spec, learnt)) * 1024e-6
        row(f"`{spec}`" + ", with a gradient for p" * bool(learnt), f"{megabytes:.0f} MB")
