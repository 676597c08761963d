"""Every t-norm on the short chains, against their definition and the published counts."""

import itertools
import os
import pickle
import random
from functools import cache

import numpy as np
import pytest

import lattice_am as la
from lattice_am import algebra, laws, relations
from lattice_am.cli import main

DIVISIBLE = "T(a, I(a, b)) == min(a, b)"
MV = "I(I(a, b), b) == max(a, b)"


@cache
def by_definition(size):
    """Try every symmetric table that has the top for its unit and lies below the minimum."""
    chain, found = range(size), []
    pairs = list(itertools.combinations_with_replacement(range(1, size - 1), 2))
    for values in itertools.product(*(range(a + 1) for a, _ in pairs)):
        T = [[min(a, b) for b in chain] for a in chain]
        for (a, b), value in zip(pairs, values, strict=True):
            T[a][b] = T[b][a] = value
        if all(row == sorted(row) for row in T) and all(
            T[T[a][b]][c] == T[a][T[b][c]] for a, b, c in itertools.product(chain, repeat=3)
        ):
            found.append(T)
    return found


def is_true(code, table, point):
    top = len(table) - 1

    def residuum(a, b):
        return max(z for z in range(top + 1) if table[a][z] <= b)

    names = {"T": lambda a, b: table[a][b], "I": residuum, "N": lambda a: residuum(a, 0)}
    names["S"] = lambda a, b: top - table[top - a][top - b]
    return eval(code, names | {"top": top, "bottom": 0} | point)


def always(text, table):
    code = compile(text, "statement", "eval")
    points = itertools.product(range(len(table)), repeat=3)
    return all(is_true(code, table, dict(zip("abc", x, strict=True))) for x in points)


@pytest.mark.parametrize("size", range(1, 7))
def test_the_t_norms_on_a_chain_are_those_of_the_definition(size):
    listed = list(algebra.tnorms_on_chain(size))
    assert sorted(t.table.tolist() for t in listed) == sorted(by_definition(size))
    assert {(t.unit, t.is_associative, t.is_commutative) for t in listed} == {(size - 1, 1, 1)}


def test_the_counts_are_those_of_oeis_a030453():
    published = [1, 1, 2, 6, 22, 94, 451, 2386, 13775, 86417, 590489, 4446029]
    assert [algebra.count_tnorms(size) for size in range(1, 13)] == published
    assert len({t.table.tobytes() for t in algebra.tnorms_on_chain(8)}) == published[7]


@pytest.mark.parametrize(
    ("function", "size", "error"),
    [
        (algebra.tnorms_on_chain, 13, la.TooLargeError),
        (algebra.count_tnorms, 15, la.TooLargeError),
        (algebra.count_tnorms, 10**30, la.TooLargeError),
        (algebra.tnorms_on_chain, 0, ValueError),
        (algebra.count_tnorms, -1, ValueError),
        (algebra.count_tnorms, 2.5, TypeError),
    ],
)
def test_a_size_out_of_reach_is_refused_by_the_call_itself(function, size, error):
    with pytest.raises(error):
        function(size)


@pytest.mark.parametrize("size", range(2, 6))
def test_perfect_storage_and_inclusion_hold_for_every_t_norm(size):
    rng, identity = np.random.default_rng(size), (size - 1) * np.eye(3, dtype=int)
    vectors = np.array(list(itertools.product(range(size), repeat=3)))
    off_diagonal = np.array(list(itertools.product(range(size), repeat=2)))
    matrices = [np.array([[size - 1, u], [v, size - 1]]) for u, v in off_diagonal]
    for t in algebra.tnorms_on_chain(size):

        def fixed(W, t=t):
            return {*map(tuple, relations.fixed_points(W, t))}

        sets = [*map(fixed, matrices)]
        for v, w in np.argwhere((off_diagonal[:, None] <= off_diagonal).all(axis=2)):
            assert sets[w] <= sets[v]
        for count in (1, 2, 3, 4, 8, len(vectors)):
            X = rng.permutation(vectors)[:count]
            for options in ({}, {"topology": "band:3"}, {"dual": True}):
                memory = la.LatticeMemory(t, **options).fit(X)
                assert np.array_equal(memory.recall(X, cap=False), X)
            W = la.LatticeMemory(t).fit(X).weights()
            V = np.maximum(identity, np.minimum(W, rng.integers(size, size=(3, 3))))
            assert {*map(tuple, X)} <= fixed(W) <= fixed(V)


def drawn_statement(rng):
    def term(depth):
        if depth == 0 or rng.random() < 0.15:
            return rng.choice([*"aaabbbcc", "top", "bottom"])
        forms = ["T({}, {})", "I({}, {})"] * 3 + ["S({}, {})", "min({}, {})", "max({}, {})"]
        form = rng.choice([*forms, "N({})", "(top - {})", "({} if a < c else {})"])
        return form.format(term(depth - 1), term(depth - 1))

    comparisons = (f"{term(2)} {rng.choice(['<=', '<=', '==', '>', '!='])} {term(2)}" for _ in "pq")
    return rng.choice(["{}", "{} or {}", "not {} or {}"]).format(*comparisons)


def test_a_countermodel_is_one_and_no_smaller_chain_has_any():
    rng, sizes = random.Random(0), set()
    for turn in range(400):
        statement, hypothesis = drawn_statement(rng), [None, DIVISIBLE, "N(N(a)) == a"][turn % 3]
        tables = (T for size in range(2, 6) for T in by_definition(size))
        allowed = (T for T in tables if hypothesis is None or always(hypothesis, T))
        smallest = next((len(T) for T in allowed if not always(statement, T)), None)
        model = laws.countermodel(statement, 5, hypothesis=hypothesis)
        assert (model and len(model.algebra.table)) == smallest, statement
        if model:
            table = model.algebra.table.tolist()
            assert table in by_definition(smallest)
            assert not is_true(statement, table, model)
            assert hypothesis is None or always(hypothesis, table)
        sizes.add(smallest)
    assert sizes >= {2, 3, 4, None}


@pytest.mark.parametrize(
    ("statement", "hypothesis", "size"),
    [
        (DIVISIBLE, None, 4),
        ("max(a, N(a)) == 1", None, 3),
        ("N(a) == 1.0 - a", None, 3),
        ("1 == 0", None, 2),
        ("0 < 1", None, None),
        (DIVISIBLE, "N(N(a)) == a", 4),
        (DIVISIBLE, MV, None),
        (MV, DIVISIBLE, 3),
        (MV, f"{DIVISIBLE} and N(N(a)) == a", None),
        ("max(I(a, b), I(b, a)) == 1", None, None),
        ("T(a, b) <= c <-> a <= I(b, c)", None, None),
        ("I(a, b) == 1 <-> a < b", None, 2),
        ("x1 < x2 < x3 < x4 < x5 -> T(x1, x2) == 0", None, 6),
    ],
)
def test_known_identities_fail_where_they_are_known_to(statement, hypothesis, size):
    model = laws.countermodel(statement, hypothesis=hypothesis)
    assert (model and model.algebra.lattice.size) == (size if model else None) == size
    if model:
        assert not laws.holds(model.statement, model.algebra, **model)


def test_a_countermodel_displays_and_runs_in_a_memory(tmp_path):
    model = pickle.loads(pickle.dumps(laws.countermodel(DIVISIBLE)))
    assert repr(model).splitlines()[-1] == "  3 |  0  1  2  3"
    assert model.algebra._repr_html_().count("<td>") == 16
    X = [[1, 3, 2], [2, 0, 1]]
    la.LatticeMemory(model.algebra).fit(X).save(tmp_path / "memory.npz")
    assert la.load(tmp_path / "memory.npz").recall(X).tolist() == X


@pytest.mark.parametrize(
    ("statement", "options", "message"),
    [
        ("T(a, b) >= a * b", {}, r"a \* b has no meaning on a chain"),
        ("T(a, 0.5) <= a", {}, "0.5 has no meaning"),
        ("T(a, 2) <= a", {}, "2 has no meaning"),
        ("a - b <= a", {}, "a - b has no meaning"),
        ("-1 <= a", {}, "-1 has no meaning"),
        ("sqrt(a) >= a", {}, r"sqrt\(a\) has no meaning"),
        ("limit(T(a, eps)) == 0", {}, "has no meaning"),
        ("a < pi", {}, "pi has no meaning"),
        ("U(a, b) <= a", {}, "no operator is named U"),
        ("a <= 1", {"hypothesis": "a + a <= 1"}, "has no meaning"),
        ("a <= 1", {"hypothesis": "T(a, a) < a"}, "no t-norm on up to 9 elements satisfies"),
        ("a <= 1", {"largest": 1}, "2 or more"),
        ("a <= 1", {"largest": 13}, "up to 12 elements"),
        ("min(a, b, c, d, e, f, g) <= a", {}, "7 variables, chains of up to 8 elements"),
        ("a <= 1", {"hypothesis": "min(a, b, c, d, e, f, g) <= a"}, "7 variables"),
    ],
)
def test_what_cannot_be_asked_of_chains_is_refused(statement, options, message):
    with pytest.raises(ValueError, match=message):
        laws.countermodel(statement, **options)


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_stops_a_long_search(python):
    code = """
        import os, signal, threading
        from lattice_am import algebra, laws
        signal.signal(signal.SIGINT, signal.default_int_handler)
        algebra.count_tnorms(4)
        for work in (lambda: algebra.count_tnorms(14), lambda: laws.countermodel("N(a) <= 1", 12)):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                work()
            except KeyboardInterrupt:
                print("interrupted")
    """
    assert python(code).split() == ["interrupted"] * 2


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["--law", DIVISIBLE], 1, "on 4 elements"),
        (["--law", DIVISIBLE, "--hypothesis", MV], 0, "up to 9 elements; not a proof"),
        (["--law", DIVISIBLE, "--largest", "3"], 0, "up to 3 elements"),
        (["--law", "a * b <= a"], 2, "no meaning on a chain"),
        (["--law", DIVISIBLE, "--classify"], 2, "give a subject"),
        ([], 2, "give a subject"),
        (["product", "--law", DIVISIBLE, "--hypothesis", MV], 2, "give no subject"),
    ],
)
def test_verify_without_a_subject_asks_about_every_t_norm(capsys, arguments, status, shown):
    assert main(["verify", *arguments]) == status
    assert shown in "".join(capsys.readouterr())
