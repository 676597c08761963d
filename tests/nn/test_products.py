"""Products of tensors equal their definition by broadcasting, in every shape."""

from math import inf, nan

import numpy as np
import pytest

import lattice_am as la
from tests.definitions import random_values
from tests.optional import require_torch

torch = require_torch()
nn = pytest.importorskip("lattice_am.nn")

DEFINITIONS = {
    ("compose", "product"): (lambda a, b: a * b, torch.max, 0),
    ("compose", "min-plus"): (lambda a, b: a + b, torch.min, inf),
    ("subproduct", "product"): (lambda a, b: (b / a.where(a > b, 1)).where(a > b, 1), torch.min, 1),
    ("subproduct", "min-plus"): (lambda a, b: b - a, torch.max, -inf),
}
SHAPES = [
    ((5, 4), (4, 3)),
    ((4,), (4,)),
    ((4,), (2, 4, 3)),
    ((2, 5, 4), (4,)),
    ((2, 5, 4), (4, 3)),
    ((5, 4), (2, 4, 3)),
    ((2, 5, 4), (2, 4, 3)),
    ((3, 1, 2, 1, 5, 4), (6, 2, 1, 4, 3)),
    ((0, 4), (4, 3)),
    ((5, 4), (4, 0)),
    ((2, 5, 0), (0, 3)),
    ((0, 5, 4), (1, 4, 3)),
    ((0, 5, 4), (0, 4, 3)),
]


def broadcast(name, spec, A, B):
    operation, reduce, neutral = DEFINITIONS[name, spec]
    left, right = A[None] if A.ndim == 1 else A, B[:, None] if B.ndim == 1 else B
    terms = operation(left[..., None], right[..., None, :, :])
    result = reduce(terms, -2).values if A.shape[-1] else terms.sum(-2) + neutral
    return result.reshape((A @ B).shape)


def assert_as_defined(name, spec, A, B, leaves):
    found, expected = getattr(nn, name)(A, B, spec), broadcast(name, spec, A, B)
    torch.testing.assert_close(found, expected)
    assert found.is_contiguous()
    weights = torch.rand_like(expected)
    gradients = (torch.autograd.grad(y, leaves, weights) for y in (found, expected))
    torch.testing.assert_close(*gradients)


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize(("name", "spec"), DEFINITIONS)
def test_values_and_gradients_are_those_of_the_least_witness(name, spec, rng, monkeypatch):
    monkeypatch.setattr("lattice_am.nn.operators._BLOCK", 7)
    for shapes in SHAPES:
        # Sixteenths tie often, and no rounding parts them.
        A, B = (torch.tensor(rng.integers(0, 17, s) / 16, requires_grad=True) for s in shapes)
        assert_as_defined(name, spec, A, B, (A, B))


@pytest.mark.usefixtures("either_path")
def test_views_of_any_strides_are_read_rightly_and_left_alone():
    x = torch.rand(8, 8, dtype=torch.float64, requires_grad=True)
    before = x.detach().clone()
    views = [x.T[:4, :4], x[::2, 1::2], x[0, :4].expand(4, 4), x[:4, :4].expand(3, 4, 4)]
    for A in views:
        for B in views:
            assert_as_defined("compose", "product", A, B, x)
    assert torch.equal(x, before)


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("spec", ["yager:2", "kleene-dienes", "max-times", "min-plus"])
def test_products_equal_those_of_numpy(spec, rng):
    algebra, (A, B) = la.get_algebra(spec), random_values(rng, (2, 9, 9), np.float64)
    if spec in ("max-times", "min-plus"):
        A[0], A[1, 1], B[:, 2], B[3, 3] = 0 if spec == "max-times" else -inf, inf, inf, 0
    join, meet = (np.min, np.max) if spec == "min-plus" else (np.max, np.min)
    products, residua = (f(A[..., None], B) for f in (algebra.product, algebra.left_residual))
    for function, expected in (nn.compose, join(products, 1)), (nn.subproduct, meet(residua, 1)):
        found = function(torch.tensor(A), torch.tensor(B), spec)
        np.testing.assert_allclose(found, expected, 1e-12, 1e-12)


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("name", ["compose", "subproduct"])
def test_products_pass_gradcheck_in_a_parameter_too(name):
    def function(A, B, p):
        return getattr(nn, name)(A, B, "yager", p=p)

    inputs = torch.rand(2, 3, 4), torch.rand(4, 2), torch.tensor(2.5)
    assert torch.autograd.gradcheck(function, [x.double().requires_grad_() for x in inputs])


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_the_dtype_is_kept(dtype):
    A = torch.tensor([[1e-6, 0.5], [0.75, 1]], dtype=dtype, requires_grad=True)
    for function in nn.compose, nn.subproduct, nn.product, nn.residuum:
        y = function(A, [0, 0.25], "product")
        torch.testing.assert_close(y, function(A.double(), [0, 0.25], "product").to(dtype))
        assert torch.autograd.grad(y.sum(), A)[0].isfinite().all()
    assert nn.compose(A, A.double(), "product").dtype == torch.float64
    assert nn.product(A, torch.tensor(0.5).double(), "product").dtype == dtype


@pytest.mark.parametrize("bad", [nan, 1.01, -0.01, inf])
def test_a_value_that_is_no_element_is_refused_even_if_it_would_not_win(bad):
    with pytest.raises(ValueError, match="B holds"):
        nn.compose(torch.tensor([1.0, 0.0]), torch.tensor([0.5, bad]), "product")


@pytest.mark.usefixtures("blockwise")
@pytest.mark.parametrize("bad", [nan, 1.01, -0.01, inf])
def test_on_another_device_it_gives_nan_wherever_it_takes_part(bad):
    B = torch.tensor([[0.5, 0.5], [0.5, bad]])
    for function in nn.compose, nn.subproduct:
        assert function(torch.tensor([1.0, 0.0]), B, "minimum").isnan().tolist() == [False, True]
    assert nn.product(B[0], 0.5, "dubois-prade", p=torch.tensor(bad)).isnan().all()


@pytest.mark.usefixtures("either_path")
def test_a_value_that_only_rounding_has_put_out_of_range_counts_as_the_end():
    a = torch.tensor([1 + 2e-7], requires_grad=True)
    y = nn.compose(a, [0.5], "product")
    assert (y.item(), torch.autograd.grad(y, a)[0].item()) == (0.5, 0.5)


def test_operands_that_do_not_fit_are_refused():
    for A, B in ((), (3,)), ((2, 3), (2, 3)), ((2, 3, 3), (4, 3, 3)):
        with pytest.raises(ValueError, match=r"\(3,\)|\(2, 3"):
            nn.compose(torch.rand(A), torch.rand(B), "product")
    for A in torch.ones(2, dtype=torch.uint8), torch.ones(2) * 1j, torch.eye(2).to_sparse():
        with pytest.raises(TypeError, match="dense tensor of floats"):
            nn.compose(A, torch.rand(2), "product")
    for function in nn.compose, nn.product:
        with pytest.raises(la.TooLargeError):
            function(torch.rand(10**6, 1), torch.rand(1, 10**6), "product")
    with pytest.raises(ValueError, match="two devices"):
        nn.compose(torch.rand(2), torch.rand(2, device="meta"), "product")


@pytest.mark.parametrize("spec", ["max-plus", "frank:2", "generator:(1 - t)^p; p=2"])
def test_nothing_is_copied_to_the_host(spec):
    # A tensor on the meta device has no values, so reading one raises.
    layer = nn.Dilation(6, 4, spec, tune=spec != "max-plus", device="meta")
    x = torch.rand(3, 2, 6, device="meta", requires_grad=True)
    y = layer.adjoint()(layer(x))
    assert (y.shape, y.device.type, y.dtype) == (x.shape, "meta", x.dtype)
    assert all(g.is_meta for g in torch.autograd.grad(y.sum(), [x, *layer.parameters()]))


@pytest.mark.usefixtures("either_path")
def test_no_tensor_holds_all_the_terms_or_repeats_a_matrix_for_a_batch():
    from torch.utils._python_dispatch import TorchDispatchMode

    sizes = []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            if isinstance(result, torch.Tensor):
                sizes.append(result.untyped_storage().nbytes() // result.itemsize)
            return result

    A, B = torch.rand(2, 160, 160, dtype=torch.float64, requires_grad=True)
    with Watch():
        nn.compose(A[:, None], B, "product").sum().backward()
    assert 160**2 <= max(sizes) <= 2**20 < 160**3


def test_the_kernels_read_the_tensors_in_place_with_the_threads_of_pytorch(monkeypatch):
    from lattice_am.kernels import threads
    from lattice_am.nn import operators

    seen, witnessed = [], operators.witnessed

    def watch(engine, left, right):
        seen.extend([left.ctypes.data, right.ctypes.data, threads._caller.threads])
        return witnessed(engine, left, right)

    monkeypatch.setattr(operators, "witnessed", watch)
    A, B = torch.rand(2, 4, 4, dtype=torch.float64)
    torch.set_num_threads(3)
    nn.compose(A, B, "product")
    assert seen == [A.data_ptr(), B.data_ptr(), 3]
