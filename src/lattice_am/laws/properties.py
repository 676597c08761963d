"""The usual properties of conjunctions and implications, each as a statement."""

from typing import NamedTuple

from lattice_am.formulas.statements import Statement
from lattice_am.laws.proving import claims
from lattice_am.laws.proving.claims import AXIOMS, OTHER_EPS, Criterion, stated
from lattice_am.laws.proving.generators import SOURCE


class Property(NamedTuple):
    """What a property means, and the claim that says so.

    Attributes:
        if_associative: What is sampled in place of the claim, where T is associative.
    """

    meaning: str
    claim: Statement
    if_associative: Statement | None = None


def _all(*conditions: Statement | str) -> Statement:
    parts = (stated(part) if isinstance(part, str) else part for part in conditions)
    return stated(" and ".join(f"({part.text})" for part in parts))


def _criterion(
    consequences: tuple[Statement, ...],
    ways: dict[str, tuple[Statement, ...]],
    needs: tuple[Statement, ...] = (),
) -> Criterion:
    whole = _all(*consequences)
    return Criterion(whole.text, whole.variables, ways=tuple(ways.items()), needs=needs)


def _in_each_quadrant(second: str) -> tuple[Statement, ...]:
    """Say that T(w, a) is the limit as w moves by `eps` and a by `second`, each up or down."""
    room = {"-": "> 0", "+": "< 1"}
    return tuple(
        stated(f"w {room[i]} and a {room[j]} -> limit(T(w {i} eps, a {j} {second})) == T(w, a)")
        for i in room
        for j in room
    )


_MONOTONE = (AXIOMS["monotonicity"], claims.RISES_WITH_SECOND)
_ALONG_THE_AXES = (
    claims.LEFT_CONTINUOUS,
    claims.RIGHT_CONTINUOUS,
    claims.LEFT_CONTINUOUS_IN_SECOND,
    claims.RIGHT_CONTINUOUS_IN_SECOND,
)
_BY_MONOTONICITY = (
    "a function that is continuous in each argument, and monotone in the {}, is continuous in both "
    "together (W. H. Young, 1910)."
)
_WAYS_TO_CONTINUITY = {
    _BY_MONOTONICITY.format("first"): (*_ALONG_THE_AXES, _MONOTONE[0]),
    _BY_MONOTONICITY.format("second"): (*_ALONG_THE_AXES, _MONOTONE[1]),
    "a function is continuous if it is so along the axes and within each quadrant.": (
        *_ALONG_THE_AXES,
        *_in_each_quadrant(OTHER_EPS),
    ),
}


def _continuous(*others: Statement, given: tuple[Statement, ...] = ()) -> Criterion:
    """Return the criterion that T is continuous, and obeys some other statements."""
    ways = {
        fact: (*others, *hypotheses, *given) for fact, hypotheses in _WAYS_TO_CONTINUITY.items()
    }
    return _criterion((*_ALONG_THE_AXES, *others, *_in_each_quadrant("eps")), ways)


# If a monotone T breaks one of these, the powers of some a < 1 stay above a positive number.
_ON_THE_DIAGONAL = (
    stated("0 < a < 1 -> T(a, a) < a"),
    stated("0 < a < 1 -> T(a + eps, a + eps) <= a"),
)
_BELOW_THE_DIAGONAL = (
    stated("0 < b <= a < 1 -> T(b, a) < b"),
    stated("0 < b < a < 1 -> T(b + eps, a) <= b"),
    stated("a < 1 -> T(0, a) == 0"),
)
_ARCHIMEDEAN = _criterion(
    (*_ON_THE_DIAGONAL, *_BELOW_THE_DIAGONAL),
    {
        "a t-norm is Archimedean if, for each a in (0, 1), T(a, a) < a, and T(x, x) does not stay "
        f"above a as x falls to a ({SOURCE}).": (
            *_ON_THE_DIAGONAL,
            *claims.T_NORM_AXIOMS,
        ),
        "the powers of a fall strictly while they are positive. They have no limit b > 0, since T "
        "takes what is just above b to b or less.": (*_BELOW_THE_DIAGONAL, AXIOMS["closure"]),
    },
    needs=(AXIOMS["closure"], *_MONOTONE),
)
_FALLS_SLOWLY = stated("a <= b -> max(T(a, c) - T(b, c), T(c, a) - T(c, b)) <= b - a")
_LIPSCHITZ = _criterion(
    (claims.LIPSCHITZ, _FALLS_SLOWLY),
    {
        "what is monotone does not fall.": (claims.LIPSCHITZ, *_MONOTONE),
        "a change is a rise or a fall.": (claims.LIPSCHITZ, _FALLS_SLOWLY),
    },
)

OF_CONJUNCTIONS = {
    "continuous": Property("T has no jump", _continuous()),
    # In floats, T(b, a) is often b where a is near 1; on the diagonal rounding hides nothing.
    "archimedean": Property(
        "the powers of any a < 1 fall towards 0",
        _ARCHIMEDEAN,
        Statement(_all(*_ON_THE_DIAGONAL).text, _ARCHIMEDEAN.variables),
    ),
    "strict": Property(
        "T is continuous, and rises strictly above 0",
        _continuous(stated("a > 0 and b < c -> T(a, b) < T(a, c) and T(b, a) < T(c, a)")),
    ),
    "nilpotent": Property(
        "T is continuous, and every a < 1 has a b > 0 with T(a, b) = 0",
        _continuous(stated("a < 1 -> I(a, 0) > 0"), given=(AXIOMS["closure"],)),
    ),
    "idempotent": Property("T(a, a) = a", stated("T(a, a) == a")),
    "divisible": Property("T(a, I(a, b)) = min(a, b)", claims.DIVISIBLE),
    "involutive": Property("N(N(a)) = a, for N(a) = I(a, 0)", stated("N(N(a)) == a")),
    "lipschitz": Property("T changes no faster than its arguments", _LIPSCHITZ),
}
#: Those that mean something on any lattice.
OF_ALGEBRAS = ("idempotent", "divisible", "involutive")

OF_IMPLICATIONS = {
    "neutrality": Property("I(1, b) = b", stated("I(1, b) == b")),
    "exchange": Property("I(a, I(b, c)) = I(b, I(a, c))", stated("I(a, I(b, c)) == I(b, I(a, c))")),
    "identity": Property("I(a, a) = 1", stated("I(a, a) == 1")),
    "ordering": Property(
        "I(a, b) = 1 exactly when a ≤ b", _all("a <= b -> I(a, b) == 1", "a > b -> I(a, b) < 1")
    ),
    "contraposition": Property("I(a, b) = I(1 − b, 1 − a)", stated("I(a, b) == I(1 - b, 1 - a)")),
}
