"""An arbitrary algebra, in first-order logic, for proofs that hold for every algebra and size.

The elements and the index sets are sorts of which Z3 knows nothing. A join over an index set is
any function that is its least upper bound. A proof is a list of steps, and Z3 checks each from the
hypotheses and the steps before it.
"""

import inspect
import itertools
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

from lattice_am.laws.proving.certificates import Inference
from lattice_am.laws.proving.polynomials import UndecidedError
from lattice_am.laws.proving.solver import Solver

#: Z3's units of work for one step.
STEP_WORK = 300_000
# Z3 applies the facts to the terms that it sees: sparingly, freely, and then to its own models too.
_SEARCHES: tuple[dict[str, Any], ...] = (
    {"mbqi": False, "qi.eager_threshold": 3.0},
    {"mbqi": False},
    {"mbqi": True},
)
ADJUNCTION, UNIT, ASSOCIATIVITY = "adjunction", "unit", "associativity"
LEFT_RESIDUAL = "left residual"

#: A function whose arguments' names give their sorts: i, j and m are positions in a pattern, o is a
#: position in a target, k numbers the patterns and t the steps of a recall. Others are elements.
Indexed: TypeAlias = Callable[..., Any]
_SORTS = {"i": "Input", "j": "Input", "m": "Input", "o": "Output", "k": "Pattern", "t": "Step"}
_INDICES = dict.fromkeys(_SORTS.values())


class Term:
    """A term or a formula in SMT-LIB, with `&`, `|`, `~` and `==` for its connectives."""

    def __init__(self, head: str, *arguments: object) -> None:
        self._text = f"({head} {' '.join(map(str, arguments))})" if arguments else head

    def __str__(self) -> str:
        return self._text

    def __and__(self, other: "Term") -> "Term":
        return Term("and", self, other)

    def __or__(self, other: "Term") -> "Term":
        return Term("or", self, other)

    def __invert__(self) -> "Term":
        return Term("not", self)

    def __eq__(self, other: object) -> Any:
        return Term("=", self, other)


implies, choice = partial(Term, "=>"), partial(Term, "ite")


class Theory:
    """A complete lattice with a product, and what has been assumed or shown of it.

    Attributes:
        leq: The order.
        times: w ⊗ a.
        over: b / a.
        under: The left residual, taking w and b.
        steps: What Z3 has shown.
    """

    def __init__(self, hypotheses: Collection[str]) -> None:
        self._solver, self._numbers = Solver(), itertools.count()
        self._declarations = [f"(declare-sort {sort} 0)" for sort in ("Element", *_INDICES)]
        self._facts: list[Term] = []
        self.steps: list[Inference] = []
        self.leq = leq = self._declare("leq", "ab", "Bool")
        self.times, self.over, self.under, self.join, self.meet = (
            self._declare(name, "ab") for name in ("times", "over", "under", "join", "meet")
        )
        self.unit, self.bottom, self.top = (self._declare(x, "")() for x in ("e", "bottom", "top"))
        times = self.times
        self.assume(
            lambda a: leq(a, a),
            lambda a: leq(self.bottom, a),
            lambda a: leq(a, self.top),
            lambda a, b: implies(leq(a, b) & leq(b, a), a == b),
            lambda a, b, c: implies(leq(a, b) & leq(b, c), leq(a, c)),
            lambda a, b: leq(a, self.join(a, b)) & leq(b, self.join(a, b)),
            lambda a, b, c: leq(self.join(a, b), c) == leq(a, c) & leq(b, c),
            lambda a, b: leq(self.meet(a, b), a) & leq(self.meet(a, b), b),
            lambda a, b, c: leq(c, self.meet(a, b)) == leq(c, a) & leq(c, b),
        )
        axioms: dict[str, Indexed] = {
            ADJUNCTION: lambda w, a, b: leq(times(w, a), b) == leq(w, self.over(b, a)),
            LEFT_RESIDUAL: lambda w, a, b: leq(times(w, a), b) == leq(a, self.under(w, b)),
            UNIT: lambda a: times(self.unit, a) == a,
            ASSOCIATIVITY: lambda a, b, c: times(times(a, b), c) == times(a, times(b, c)),
        }
        self.assume(*(axiom for name, axiom in axioms.items() if name in hypotheses))

    def any(self, arguments: str, result: str = "a") -> Any:
        """Return an arbitrary function; the letters give the sorts of its arguments and result."""
        return self._declare(f"f{next(self._numbers)}", arguments, _sort(result))

    def relation(self, arguments: str) -> Any:
        """Return an arbitrary relation."""
        return self._declare(f"r{next(self._numbers)}", arguments, "Bool")

    def define(self, term: Indexed) -> Any:
        """Return a new function that equals a term."""
        names, values = self._arguments(term)
        function = self.any(names)
        self._facts.append(_for_all(values, function(*values) == term(*values)))
        return function

    def supremum(self, term: Indexed) -> Any:
        """Return the join over a term's last argument, as a function of the others."""
        return self._bound(term, self.leq)

    def infimum(self, term: Indexed) -> Any:
        """Return the meet over a term's last argument, as a function of the others."""
        return self._bound(term, lambda a, b: self.leq(b, a))

    def _bound(self, term: Indexed, leq: Indexed) -> Any:
        names, (*kept, index) = self._arguments(term)
        bound, other = self.any(names[:-1]), self._variable("a")
        is_above = _for_all([index], leq(term(*kept, index), other))
        self._facts += [
            _for_all([*kept, index], leq(term(*kept, index), bound(*kept))),
            _for_all([*kept, other], implies(is_above, leq(bound(*kept), other))),
        ]
        return bound

    def every(self, claim: Indexed) -> Any:
        """Return the formula which says that a claim holds for all its arguments."""
        _, values = self._arguments(claim)
        return _for_all(values, claim(*values))

    def assume(self, *claims: Indexed) -> None:
        """Take claims as premises."""
        self._facts += map(self.every, claims)

    @contextmanager
    def using(self, premise: Indexed) -> Iterator[None]:
        """Take a premise that Z3 is shown for only the steps that need it."""
        position = len(self._facts)
        self.assume(premise)
        yield
        del self._facts[position]

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Forget afterwards what is assumed and shown within."""
        position = len(self._facts)
        yield
        del self._facts[position:]

    def show(self, *claims: Indexed) -> None:
        """Prove each claim in turn, or raise `UndecidedError`."""
        for claim in claims:
            denial = ~self.every(claim)
            asserted = (f"(assert {formula})" for formula in (*self._facts, denial))
            step = Inference((*self._declarations, *asserted))
            if not any(self._is_contradictory(step, options) for options in _SEARCHES):
                raise UndecidedError
            self.steps.append(step)
            self.assume(claim)

    def _is_contradictory(self, step: Inference, options: dict[str, Any]) -> bool:
        status, _ = self._solver.check("\n".join(step.lines), options | {"rlimit": STEP_WORK})
        return status == "unsat"

    def conclude(self, *steps: Indexed) -> None:
        """Prove each step in turn, and remember only the last, so that later steps stay simple."""
        with self.aside():
            self.show(*steps)
        self.assume(steps[-1])

    def induct(self, claim: Indexed, first: Any, following: Indexed) -> None:
        """Prove a claim about every step of a recall, by induction."""
        self.show(lambda: claim(first), lambda t: implies(claim(t), claim(following(t))))
        self.assume(claim)

    def _declare(self, name: str, arguments: str, result: str = "Element") -> Any:
        self._declarations.append(
            f"(declare-fun {name} ({' '.join(map(_sort, arguments))}) {result})"
        )
        return partial(Term, name)

    def _variable(self, letter: str) -> Term:
        return Term(f"{letter}{next(self._numbers)}")

    def _arguments(self, function: Indexed) -> tuple[str, list[Term]]:
        names = "".join(inspect.signature(function).parameters)
        return names, [*map(self._variable, names)]


def _sort(name: object) -> str:
    return _SORTS.get(str(name)[0], "Element")


def _for_all(variables: list[Term], formula: Any) -> Any:
    bound = " ".join(f"({variable} {_sort(variable)})" for variable in variables)
    return Term("forall", f"({bound})", formula) if variables else formula
