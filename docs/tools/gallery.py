"""Write the gallery and its pictures from the catalogue: `python docs/tools/gallery.py`."""

from pathlib import Path

from matplotlib.figure import Figure

from lattice_am import laws, plotting, tnorms
from lattice_am.lattice import hasse
from lattice_am.tnorms.catalogue import ENTRIES

DOCS = Path(__file__).parents[1]
INTRODUCTION = r"""# The catalogue of t-norms

<!-- Written by docs/tools/gallery.py. -->

Each [t-norm](concepts.md#order-and-operators) $T$ is given with its residuum $I$, which is 1 where
$a \le b$, and its generator $f$ if it has one. A family has a t-norm for each value of $p$, which
follows the name, as in `tnorms.get("frank:2")` or `"yager:inf"`. Where its formula is undefined,
the member is its limit.

A notebook typesets an operator `T`, yours too, and `T.residuum`, `T.conorm`, `T.coimplication`,
`T.generator` and `T.dual`. For a paper, `T.latex` is the formula as text.
"""
LATTICES = f"""\
A finite lattice shows its Hasse diagram, a picture of its order, up to
{hasse.MOST_ELEMENTS} elements in {hasse.MOST_ROWS} rows.
"""
PROPERTIES = r"""## Properties

`laws.classify` wrote this table. A t-norm is *idempotent* if $T(a, a) = a$, *divisible* if
$T(a, I(a, b)) = \min(a, b)$, *involutive* if $I(I(a, 0), 0) = a$, and *Lipschitz*, or a copula, if
it changes no faster than its arguments. For a family, a cell gives the values of $p$ for which the
property is proved.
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
        parts.append(rf"$$I(a, b) = {entry.residuum_below_one.latex},\quad a > b$$")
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
