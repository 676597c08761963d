import numpy as np
import pytest
from hypothesis import find, given
from hypothesis import strategies as st

from lattice_am import relations
from lattice_am.laws import strategies
from tests.algebras import OTHERS


@pytest.mark.parametrize("name", ["max-plus", "diamond", "marginal"])
@given(data=st.data())
def test_chains_ascend_from_the_identity_and_fixed_points_are_fixed(name, data):
    A = OTHERS[name]
    U, V, W = data.draw(strategies.matrix_chains(A))
    for lower, upper in ((relations.identity(len(W), A), U), (U, V), (V, W)):
        assert A.lattice.leq(lower, upper).all()
    assert relations.is_fixed_point(W, data.draw(strategies.fixed_points(W, A)), A)


def test_the_converse_of_inclusion_is_refuted():
    def is_fixed_by_the_smaller_alone(chain):
        U, _, W = chain
        z = relations.least_fixed_point(U, np.eye(len(U))[0], "minimum")
        return not relations.is_fixed_point(W, z, "minimum")

    U, _, W = find(strategies.matrix_chains("minimum", 2), is_fixed_by_the_smaller_alone)
    assert (U < W).any()
