"""The definitions of recording and recall, and the steps that several proofs share."""

from typing import Any

from lattice_am.laws.proving.theory import Theory, implies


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
