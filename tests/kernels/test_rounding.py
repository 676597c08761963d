from fractions import Fraction

import numpy as np
import pytest

from lattice_am import get_algebra
from lattice_am.kernels.rounding import add_down, multiply_down


@pytest.mark.parametrize(
    ("spec", "interpreted", "exact"),
    [("max-plus", add_down, Fraction.__add__), ("max-times", multiply_down, Fraction.__mul__)],
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_settling_products_give_the_greatest_float_not_above_the_exact_one(
    spec, interpreted, exact, dtype, rng
):
    algebra = get_algebra(spec)
    a, b = algebra.lattice.sample(600, rng).astype(dtype).reshape(2, -1)
    results = algebra.engine(a).settling_product.pointwise(a, b)
    for x, y, z in zip(a, b, results, strict=True):
        true, following = (
            exact(Fraction(float(x)), Fraction(float(y))),
            np.nextafter(z, dtype(np.inf)),
        )
        assert Fraction(float(z)) <= true < Fraction(float(following))
        assert interpreted(x, y) == z


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_compiled_sum_has_the_bits_of_a_plain_one(dtype, rng):
    limits = np.finfo(dtype)
    edges = [0, limits.smallest_subnormal, limits.tiny, limits.eps / 2, 1, limits.max]
    sizes = np.concatenate([edges, rng.lognormal(0, 5, 40)]).astype(dtype)
    values = np.concatenate([sizes, -sizes])
    a, b = np.meshgrid(values, values)
    with np.errstate(over="ignore"):
        expected = a + b
    assert get_algebra("max-plus").product(a, b).tobytes() == expected.tobytes()
