"""The theorems, proved from the axioms for every algebra and every size.

Each function follows the proof in the manual's page on theory. `assume` states a premise of the
theorem, and `show` a step that Z3 must confirm; the last steps are the theorem itself.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from lattice_am.laws.proving.budget import budgeted
from lattice_am.laws.proving.polynomials import UndecidedError
from lattice_am.laws.proving.theory import (
    ADJUNCTION,
    ASSOCIATIVITY,
    LEFT_RESIDUAL,
    UNIT,
    Theory,
    choice,
    implies,
)
from lattice_am.laws.proving.verdicts import UNKNOWN, Verdict

Proof: TypeAlias = Callable[[Theory], None]
#: For each theorem, its hypotheses and its proof.
PROOFS: dict[str, tuple[tuple[str, ...], Proof]] = {}


def _proves(name: str, *hypotheses: str) -> Callable[[Proof], Proof]:
    def enrol(proof: Proof) -> Proof:
        PROOFS[name] = (ADJUNCTION, *hypotheses), proof
        return proof

    return enrol


@budgeted
def follows(name: str, hypotheses: tuple[str, ...]) -> Verdict:
    """Prove a theorem with only these hypotheses, if its proof goes through with them."""
    try:
        A = Theory(hypotheses)
        A.show(lambda v, w, a: implies(A.leq(v, w), A.leq(A.times(v, a), A.times(w, a))))
        PROOFS[name][1](A)
    except UndecidedError:
        return UNKNOWN
    return Verdict("proved", f"for every size, from the {', '.join(hypotheses)}", steps=(*A.steps,))


# The definitions of recording and recall, and the steps that several proofs share.


def show_equal(A: Theory, a: Any, b: Any) -> None:
    """Show that two elements are equal, by the two inequalities."""
    A.show(lambda: A.leq(a, b), lambda: A.leq(b, a), lambda: a == b)


def apply(A: Theory, W: Any, x: Any) -> Any:
    """Return W ∘ x."""
    return A.supremum(lambda i, j: A.times(W(i, j), x(j)))


def record(A: Theory) -> tuple[Any, Any, Any]:
    """Return any patterns X, with the weights and the threshold that record them."""
    X = A.any("ki")
    W, threshold = (
        A.infimum(lambda i, j, k: A.over(X(k, i), X(k, j))),
        A.infimum(lambda i, k: X(k, i)),
    )
    A.show(lambda i, j, k: A.leq(A.times(W(i, j), X(k, j)), X(k, i)))
    return X, W, threshold


def between(A: Theory, W: Any) -> Any:
    """Return any V with I ≤ V ≤ W."""
    V = A.any("ij")
    A.assume(lambda i: A.leq(A.unit, V(i, i)), lambda i, j: A.leq(V(i, j), W(i, j)))
    return V


def show_diagonal(A: Theory, V: Any) -> None:
    """Show that I ≤ V, and so that V lowers nothing."""
    A.show(lambda i: A.leq(A.unit, V(i, i)))
    A.show(lambda i, a: A.leq(A.times(A.unit, a), A.times(V(i, i), a)))
    A.show(lambda i, a: A.leq(a, A.times(V(i, i), a)))


def fixed_above(A: Theory, V: Any, x: Any, threshold: Any) -> Any:
    """Return any fixed point of V above x ∨ θ."""
    z = A.any("i")
    product = apply(A, V, z)
    A.assume(lambda i: (product(i) == z(i)) & A.leq(x(i), z(i)) & A.leq(threshold(i), z(i)))
    return z


def show_fixed(A: Theory, V: Any, z: Any) -> None:
    """Show that V ∘ z = z."""
    product = apply(A, V, z)
    A.show(lambda i, j: A.leq(A.times(V(i, j), z(j)), z(i)), lambda i: A.leq(product(i), z(i)))
    A.show(lambda i: A.leq(A.times(V(i, i), z(i)), product(i)), lambda i: product(i) == z(i))


def limit_of_recall(A: Theory, V: Any, threshold: Any, x: Any, z: Any) -> None:
    """Show that repeated recall rises to a fixed point above x ∨ θ, and stays below z."""
    show_diagonal(A, V)
    A.show(lambda i, j: A.leq(A.times(V(i, j), z(j)), z(i)))
    A.show(lambda i, j: A.leq(z(j), A.under(V(i, j), z(i))))
    state, first, following = A.any("ti"), A.any("", "t")(), A.any("t", "t")
    product = A.supremum(lambda t, i, j: A.times(V(i, j), state(t, j)))
    after = A.define(lambda t, i: A.join(threshold(i), product(t, i)))
    A.show(lambda t, i, j: A.leq(A.times(V(i, j), state(t, j)), after(t, i)))
    A.show(lambda t, i: A.leq(A.times(V(i, i), state(t, i)), after(t, i)))
    A.show(lambda t, i: A.leq(state(t, i), after(t, i)))

    def is_below(t: Any) -> Any:
        return A.every(lambda j: A.leq(state(t, j), z(j)))

    A.show(lambda t, i, j: implies(is_below(t), A.leq(A.times(V(i, j), state(t, j)), z(i))))
    A.show(lambda t, i: implies(is_below(t), A.leq(after(t, i), z(i))))
    limit = A.supremum(lambda i, t: state(t, i))
    # This premise makes new terms without end, so it is put away once it has served.
    with A.using(lambda t, i: state(following(t), i) == after(t, i)):
        A.assume(lambda i: state(first, i) == x(i))
        A.induct(is_below, first, following)
        A.show(lambda t, i: A.leq(after(t, i), limit(i)))
    A.show(lambda i: A.leq(x(i), limit(i)), lambda i: A.leq(limit(i), z(i)))
    A.show(lambda i: A.leq(after(first, i), limit(i)), lambda i: A.leq(threshold(i), limit(i)))
    A.show(lambda t, i, j: A.leq(A.times(V(i, j), state(t, j)), limit(i)))
    A.show(lambda i, j: A.leq(limit(j), A.under(V(i, j), limit(i))))
    show_fixed(A, V, limit)


def record_transitive(A: Theory) -> tuple[Any, Any, Any]:
    """Return recorded patterns, having shown that I ≤ W, W ∘ W ≤ W and W ∘ θ ≤ θ."""
    X, W, threshold = record(A)
    show_diagonal(A, W)
    A.conclude(
        lambda i, j, k: A.leq(X(k, j), A.under(W(i, j), X(k, i))),
        lambda i, j, k: A.leq(A.times(W(i, j), threshold(j)), X(k, i)),
        lambda i, j: A.leq(A.times(W(i, j), threshold(j)), threshold(i)),
    )
    A.conclude(
        lambda i, j, k: A.leq(X(k, j), A.under(W(i, j), X(k, i))),
        lambda i, j, m, k: A.leq(A.times(W(i, j), A.times(W(j, m), X(k, m))), X(k, i)),
        lambda i, j, m, k: A.leq(A.times(W(i, j), W(j, m)), A.over(X(k, i), X(k, m))),
        lambda i, j, m: A.leq(A.times(W(i, j), W(j, m)), W(i, m)),
    )
    return X, W, threshold


def one_step_of_recall(A: Theory, V: Any, threshold: Any, x: Any) -> Any:
    """Show that y = θ ∨ V ∘ x is the least fixed point of a transitive V above x ∨ θ; return y."""
    z, product = fixed_above(A, V, x, threshold), apply(A, V, x)
    y = A.define(lambda i: A.join(threshold(i), product(i)))
    A.show(lambda i, m: A.leq(A.times(V(i, m), x(m)), y(i)) & A.leq(threshold(i), y(i)))
    A.show(lambda i: A.leq(x(i), y(i)))
    A.show(lambda i, j: A.leq(A.times(V(i, j), threshold(j)), y(i)))
    A.show(lambda i, j, m: A.leq(A.times(A.times(V(i, j), V(j, m)), x(m)), y(i)))
    A.show(lambda i, j, m: A.leq(A.times(V(j, m), x(m)), A.under(V(i, j), y(i))))
    A.show(lambda i, j: A.leq(y(j), A.under(V(i, j), y(i))))
    show_fixed(A, V, y)
    A.show(lambda i, j: A.leq(A.times(V(i, j), x(j)), z(i)), lambda i: A.leq(y(i), z(i)))
    return y


# The proofs.


@_proves("dilation keeps joins")
def _dilation(A: Theory) -> None:
    v, w, a = (A.any("")() for _ in range(3))
    whole, parts = A.times(A.join(v, w), a), A.join(A.times(v, a), A.times(w, a))
    show_equal(A, whole, parts)
    show_equal(A, A.times(A.bottom, a), A.bottom)


@_proves("erosion keeps meets")
def _erosion(A: Theory) -> None:
    b, c, a = (A.any("")() for _ in range(3))
    whole, parts = A.over(A.meet(b, c), a), A.meet(A.over(b, a), A.over(c, a))
    show_equal(A, whole, parts)
    show_equal(A, A.over(A.top, a), A.top)


@_proves("opening is idempotent")
@_proves("closing is idempotent")
def _idempotence(A: Theory) -> None:
    w, a, b = (A.any("")() for _ in range(3))
    closing, opening = A.over(A.times(w, a), a), A.times(A.over(b, a), a)
    A.show(lambda: A.leq(w, closing) & A.leq(opening, b))
    # δεδ = δ and εδε = ε.
    show_equal(A, A.times(closing, a), A.times(w, a))
    show_equal(A, A.over(opening, a), A.over(b, a))


@_proves("optimal recording")
def _optimal_recording(A: Theory) -> None:
    X, Y, other, other_threshold = A.any("kj"), A.any("ko"), A.any("oj"), A.any("o")
    W = A.infimum(lambda o, j, k: A.over(Y(k, o), X(k, j)))
    threshold = A.infimum(lambda o, k: Y(k, o))

    def recalled(V: Any, floor: Any) -> Any:
        product = A.supremum(lambda k, o, j: A.times(V(o, j), X(k, j)))
        return A.define(lambda k, o: A.join(floor(o), product(k, o)))

    ours = recalled(W, threshold)
    A.show(lambda k, o: A.leq(ours(k, o), Y(k, o)))
    theirs = recalled(other, other_threshold)
    A.assume(lambda k, o: A.leq(theirs(k, o), Y(k, o)))
    A.show(lambda k, o, j: A.leq(A.times(other(o, j), X(k, j)), Y(k, o)))
    A.show(lambda o, j: A.leq(other(o, j), W(o, j)) & A.leq(other_threshold(o), threshold(o)))
    A.show(lambda k, o, j: A.leq(A.times(other(o, j), X(k, j)), ours(k, o)))
    A.show(lambda k, o: A.leq(theirs(k, o), ours(k, o)))
    A.show(lambda k, o: implies(theirs(k, o) == Y(k, o), ours(k, o) == Y(k, o)))


@_proves("perfect storage", UNIT)
def _perfect_storage(A: Theory) -> None:
    X, W, threshold = record(A)
    show_diagonal(A, W)
    V, lower, k = between(A, W), A.any("i"), A.any("", "k")()
    A.assume(lambda i: A.leq(lower(i), threshold(i)))
    show_diagonal(A, V)
    pattern = A.define(lambda i: X(k, i))
    show_fixed(A, V, pattern)
    A.show(lambda i: A.leq(lower(i), pattern(i)))


@_proves("inclusion", UNIT)
def _inclusion(A: Theory) -> None:
    W, z = A.any("ij"), A.any("i")
    V = between(A, W)
    product = apply(A, W, z)
    A.assume(lambda i: product(i) == z(i))
    # The same proof, with V for W, gives F(V) ⊆ F(U).
    show_diagonal(A, V)
    show_fixed(A, V, z)


@_proves("convergence", UNIT, LEFT_RESIDUAL)
def _convergence(A: Theory) -> None:
    V, threshold, x = between(A, A.any("ij")), A.any("i"), A.any("i")
    limit_of_recall(A, V, threshold, x, fixed_above(A, V, x, threshold))


@_proves("one step", UNIT, ASSOCIATIVITY, LEFT_RESIDUAL)
def _one_step(A: Theory) -> None:
    (_, W, threshold), x = record_transitive(A), A.any("i")
    one_step_of_recall(A, W, threshold, x)


@_proves("single step", UNIT, ASSOCIATIVITY, LEFT_RESIDUAL)
def _single_step(A: Theory) -> None:
    (_, W, threshold), x, is_kept = record_transitive(A), A.any("i"), A.relation("ij")

    def is_strong(i: Any, j: Any) -> Any:
        return A.leq(A.unit, W(i, j))

    # Blocks keep a reflexive and transitive set of connections, and so do the weights from e up.
    with A.aside():
        i, j, m = (A.any("", "i")() for _ in range(3))
        A.assume(lambda: is_strong(i, j) & is_strong(j, m))
        A.show(lambda: A.leq(A.times(A.unit, W(j, m)), A.times(W(i, j), W(j, m))))
        A.show(lambda: is_strong(i, m))
    A.assume(lambda i: is_kept(i, i))
    A.assume(lambda i, j, m: implies(is_kept(i, j) & is_kept(j, m), is_kept(i, m)))
    V = A.any("ij")
    A.assume(lambda i, j: choice(is_kept(i, j), V(i, j) == W(i, j), V(i, j) == A.bottom))
    A.conclude(
        lambda i, j: is_kept(i, j) | A.leq(V(i, j), W(i, j)),
        lambda i, j: ~is_kept(i, j) | A.leq(V(i, j), W(i, j)),
        lambda i, j: A.leq(V(i, j), W(i, j)),
    )
    A.show(lambda i, j, m: is_kept(i, j) | A.leq(A.times(V(i, j), V(j, m)), V(i, m)))
    A.show(lambda i, j, m: is_kept(j, m) | A.leq(A.times(V(i, j), V(j, m)), V(i, m)))
    A.show(lambda i, j, m: A.leq(A.times(V(i, j), V(j, m)), V(i, m)))
    show_diagonal(A, V)
    one_step_of_recall(A, V, threshold, x)


@_proves("noise ordering", UNIT, ASSOCIATIVITY, LEFT_RESIDUAL)
def _noise_ordering(A: Theory) -> None:
    # For I ≤ U ≤ V, the limit of U lies below any fixed point of V above x ∨ θ. The limit of V is
    # one, by the same steps; and for V = W so is W(x), by the steps after them.
    with A.aside():
        V, threshold, x = A.any("ij"), A.any("i"), A.any("i")
        limit_of_recall(A, between(A, V), threshold, x, fixed_above(A, V, x, threshold))
    (X, W, threshold), k = record_transitive(A), A.any("", "k")()
    full = one_step_of_recall(A, W, threshold, x)
    A.assume(lambda i: A.leq(x(i), X(k, i)))
    A.show(lambda i, j: A.leq(X(k, j), A.under(W(i, j), X(k, i))))
    A.show(lambda i, j: A.leq(A.times(W(i, j), x(j)), X(k, i)), lambda i: A.leq(full(i), X(k, i)))


@_proves("projection", UNIT)
def _projection(A: Theory) -> None:
    X, x, z, stored = A.any("ki"), A.any("i"), A.any("i"), A.any("", "k")()

    def projected(cue: Any) -> tuple[Any, Any]:
        factor = A.infimum(lambda k, j: A.over(cue(j), X(k, j)))
        result = A.supremum(lambda i, k: A.times(factor(k), X(k, i)))
        A.show(lambda i: A.leq(result(i), cue(i)))
        return factor, result

    # If P(x) ≤ z then P(x) ≤ P(z). With P(x) ≤ x, that makes P monotone and idempotent.
    (factor, once), (other_factor, other) = projected(x), projected(z)
    A.assume(lambda i: A.leq(once(i), z(i)))
    A.show(lambda k, i: A.leq(A.times(factor(k), X(k, i)), z(i)))
    A.show(lambda k: A.leq(factor(k), other_factor(k)), lambda i: A.leq(once(i), other(i)))
    factor, again = projected(lambda i: X(stored, i))
    A.show(lambda: A.leq(A.unit, factor(stored)))
    A.show(lambda i: A.leq(A.times(A.unit, X(stored, i)), again(i)))
    A.show(lambda i: again(i) == X(stored, i))
