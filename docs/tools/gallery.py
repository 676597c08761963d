"""Write the gallery and its pictures from the catalogue: `python docs/tools/gallery.py`."""

from pathlib import Path

from matplotlib.figure import Figure

from lattice_am import laws, plotting, tnorms
from lattice_am.lattice import hasse
from lattice_am.tnorms.catalogue import ENTRIES

DOCS = Path(__file__).parents[1]
INTRODUCTION = r"""# The catalogue of t-norms

<!-- Written by docs/tools/gallery.py. -->

A *t-norm* $T(a, b)$ is a way to say "and" of two degrees of truth between 0 and 1. It is
commutative and associative, never falls when an argument rises, and has $T(a, 1) = a$. A memory
recalls with it. Three more functions come with a t-norm:

- Its *residuum* $I(a, b)$ is the greatest $z$ with $T(a, z) \le b$, and says "if $a$ then $b$". A
  memory stores with it.
- Its *t-conorm* $S(a, b) = 1 - T(1 - a, 1 - b)$ says "or". A dual memory recalls with it.
- Some t-norms have an *additive generator* $f$, which turns them into sums:
  $f(T(a, b)) = f(a) + f(b)$ wherever $T(a, b) > 0$. The potential field needs one.

`tnorms.get("product")` gives a t-norm by its name. A *family* has one t-norm for each value of a
parameter $p$, which follows the name, as in `"frank:2"` or `"yager:inf"`. Where a family's formula
is undefined, the member is its limit. [Accuracy](limits.md#accuracy) says how closely the computed
values follow the formulas.

## In a notebook

End a cell with a t-norm `T`, and the notebook typesets its formula. It does the same for
`T.residuum`, `T.conorm`, `T.coimplication`, `T.generator` and `T.dual`, and for a family, an
implication or a negation. For a paper, `T.latex` is the formula as text:

```pycon
>>> from lattice_am import tnorms
>>> print(tnorms.get("frank:2").latex)
\log_{p}\left(1 + \frac{(p^{a} - 1) (p^{b} - 1)}{p - 1}\right)
>>> print(tnorms.get("frank:1").latex)
a b
```

An operator that you make from a formula shows that formula. If a value of a parameter leaves it
undefined and its limit can be found, the operator is that limit, both to show and to compute with.
A residuum for which no closed form is found shows its definition, and a Python function has no
formula to show.
"""
LATTICES = f"""\
A finite lattice, such as `algebra.Powerset(3)`, shows its *Hasse diagram*: each element stands
above the next smaller ones, joined to them by lines. If it has over {hasse.MOST_ELEMENTS} elements
or would take over {hasse.MOST_ROWS} rows, it shows only its two ends and its size.
"""
PROPERTIES = """## Properties

[`laws.classify`](laws.md#properties) wrote this table, and that page defines the properties. For a
family, a cell gives the values of $p$ for which the property is proved.
"""


def cell(result):
    """Return what the table shows of one property."""
    assert result.method in ("proved", "refuted"), result
    ranges = (result.where or "").replace("p in ", "").replace("p = ", "")
    return "yes" if result else ranges.replace("inf", "∞").replace("-", "−") or "no"


def table():
    """Return the table of properties."""
    reports = {name: laws.classify(name) for name in ENTRIES}
    heads = ["t-norm", *(result.law for result in reports["product"])]
    rows = [[f"[{name}](#{name})", *map(cell, report)] for name, report in reports.items()]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heads, ["---"] * len(heads), *rows))


def member(name):
    """Return a t-norm, or a typical member of a family."""
    found = tnorms.lookup(name)
    return found(**found.typical) if isinstance(found, tnorms.Family) else found


def special_case(name, p):
    """Return a sentence on a member that the formulas above do not give."""
    at, entry = f"At $p = {p:g}$".replace("inf", r"\infty"), ENTRIES[name]
    if limit := entry.limits.get(p):
        return f"{at} it is [{limit.name}](#{limit.name})."
    t = tnorms.lookup(name)(p)
    return f"{at}, $f(t) = {t.generator.equation.latex}$."


def section(name):
    """Return the Markdown for one entry."""
    entry, t = ENTRIES[name], member(name)
    parts = [f"## {name}"]
    if entry.p_range:
        low, high = (f"{end:g}".replace("inf", r"\infty") for end in entry.p_range)
        parts.append(rf"A family, for ${low} \le p \le {high}$.")
    parts.append(f"$$T(a, b) = {entry.equation.latex}$$")
    if t.residuum_latex:
        parts.append(f"$$I(a, b) = {entry.residuum_equation.latex}$$")
    else:
        parts.append("It is not left-continuous, so it has no residuum and drives no memory.")
    if t.generator:
        parts.append(f"$$f(t) = {t.generator.equation.latex}$$")
    if special := sorted({*entry.limits, *entry.special_generators}):
        parts.append(" ".join(map(special_case, [name] * len(special), special)))
    return "\n\n".join([*parts, f"![{t.spec}](images/{name}.png)"])


def page():
    """Return the whole gallery."""
    sections = (f"{section(name)}\n" for name in ENTRIES)
    return "\n".join([INTRODUCTION, LATTICES, PROPERTIES, table(), *sections])


if __name__ == "__main__":
    (DOCS / "gallery.md").write_text(page(), encoding="utf-8")
    for name in ENTRIES:
        t = member(name)
        figure = Figure((9, 3), layout="constrained")
        axes = figure.subplots(1, 3, subplot_kw={"projection": "3d"})
        for ax, part in zip(axes, ("product", "conorm", "residuum"), strict=True):
            if part == "residuum" and not t.is_residuated:
                ax.remove()
            else:
                plotting.tnorm_surface(t, ax, of=part).set_box_aspect(None, zoom=0.88)
        figure.savefig(DOCS / "images" / f"{name}.png", dpi=72)
