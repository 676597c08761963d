"""What a check found."""

import html
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np

from lattice_am.laws.proving import certificates

Status = Literal["held", "failed", "not applicable"]
Method = Literal["proved", "enumerated", "sampled", "refuted"]
_MARKS = {"held": "held", "failed": "FAILED", "not applicable": "n/a"}

# Reports print as ASCII, which every terminal, pipe and log file can take.
_IN_ASCII = str.maketrans(
    {"≤": "<=", "≥": ">=", "≠": "!=", "⊆": "within", "⊗": "*", "∘": "o", "×": "x", "−": "-"}
    | {"∨": "v", "∧": "^", "⋁": "sup", "⋀": "inf", "¬": "~", "⊥": "bottom", "⊤": "top", "∞": "inf"}
    | {"·": "*", "→": "->", "²": "^2"}
    | {"δ": "D", "ε": "E", "θ": "theta", "ξ": "k", "λ": "lambda", "Ł": "L", "ö": "o", "é": "e"}
)


def _in_ascii(text: str) -> str:
    return text.translate(_IN_ASCII).encode("ascii", "backslashreplace").decode()


def _as_code(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.dtype in (np.float64, np.int64):
        return _as_code(value.tolist())
    if isinstance(value, np.ndarray):
        return f"np.array({_as_code(value.tolist())}, {value.dtype.name!r})"
    if type(value).__module__.startswith("sympy"):
        return f"sympy.S({str(value)!r})"
    if isinstance(value, list):
        return f"[{', '.join(map(_as_code, value))}]"
    return f"float('{value}')" if isinstance(value, float) and np.isinf(value) else repr(value)


class Counterexample(dict[str, Any]):
    """The values at which a law fails, by name. Its text is Python, with every digit.

    It is a dictionary, so `laws.holds(law, subject, **counterexample)` tries it again. Where floats
    cannot show the failure, the values are `Fraction`s, or SymPy's algebraic numbers.

    Examples:
        >>> from lattice_am import laws
        >>> point = laws.decide("T(a, a) == a", "product").counterexample
        >>> point, point["a"]
        (dict(a=0.5), 0.5)
    """

    def __repr__(self) -> str:
        return f"dict({', '.join(f'{name}={_as_code(value)}' for name, value in self.items())})"


@dataclass(frozen=True, repr=False)
class Result:
    """The verdict on one law. As a condition, it is true if the law held.

    Attributes:
        law: The law's name.
        statement: What it says.
        status: Whether it held, failed, or did not apply.
        method: How that is known. A law that held was `"proved"` for all real numbers,
            `"enumerated"` over a whole finite lattice, or only `"sampled"`. One that failed was
            `"refuted"` in exact arithmetic; if the compiled code failed a test, this is `None`.
        detail: How many cases were tried, why the law does not apply, or what was raised.
        counterexample: Where it failed.
        proof: What the proof or the refutation rests on, if there is one. A law can be proved of
            a formula and yet fail in floats.
        where: For a statement about a family with one parameter, the values for which it is
            proved and any for which it is undecided, as text. It is refuted for all others.
        letters: For a statement, what each name in it was taken for.
        subject: What it is about, if it is part of a report.
        steps: What `certificate` is written from.

    Examples:
        >>> from lattice_am import laws
        >>> result = laws.decide("T(a, a) == a", "minimum")
        >>> bool(result), result.status, result.method
        (True, 'held', 'proved')
    """

    law: str
    statement: str
    status: Status
    method: Method | None = None
    detail: str = ""
    counterexample: Counterexample | None = None
    proof: str = ""
    where: str | None = None
    letters: Mapping[str, str] = field(default_factory=dict, hash=False)
    subject: str = ""
    steps: tuple[certificates.Step, ...] = field(default=(), compare=False)

    def __bool__(self) -> bool:
        return self.status == "held"

    @property
    def certificate(self) -> str | None:
        """What the solver showed, as SMT-LIB 2 text, or `None` unless the law was proved.

        Another solver must answer `unsat` to each query in it. Its comments give the statement, the
        operators' definitions, and the facts that are taken from the literature.
        """
        if self.method != "proved":
            return None
        title = self.law + f": {self.statement}" * (self.statement != self.law)
        about = [f"For: {self.subject}"] if self.subject else self._meanings
        heading = [f"A proof of: {title}", *about, f"It was {self.proof}."]
        return certificates.certificate([*map(_in_ascii, heading)], self.steps)

    @property
    def _meanings(self) -> list[str]:
        alike = {
            text: [k for k, v in self.letters.items() if v == text]
            for text in self.letters.values()
        }
        return [f"{', '.join(names)}: {text}" for text, names in alike.items()]

    @property
    def evidence(self) -> str:
        """One line that says how the law was proved or tested, or where it fails."""
        if self.status != "failed":
            return "; ".join(filter(None, (self.proof, self.detail)))
        place = f" at {self.counterexample!r}" if self.counterexample else ""
        subject = "it" if self.statement == self.law else self.statement
        failure = ": ".join(filter(None, (f"{subject} fails{place}", self.detail)))
        elsewhere = self.where and f"it is proved for {self.where}"
        return "; ".join(filter(None, (elsewhere, failure, self.proof)))

    def __repr__(self) -> str:
        lines = [f"{_MARKS[self.status]}  {self.law}  {self.evidence}", "; ".join(self._meanings)]
        return _in_ascii("\n  ".join(filter(None, lines)))


@dataclass(frozen=True, repr=False)
class Report:
    """The verdicts on every law for one subject, as `check` returns them. It prints as a table.

    `report["unit"]` gives the `Result` of one law, and a loop gives each in turn. As a condition,
    a report is true if no law failed.

    Attributes:
        subject: What was checked, as text.
        seed: The seed of the cases that were drawn.
        results: A `Result` for each law.

    Examples:
        >>> from lattice_am import laws
        >>> report = laws.check("minimum", theorems=False, sample=False)
        >>> report.ok, report.failures
        (True, [])
        >>> report["unit"]
        held  unit  proved by Z3
    """

    subject: str
    seed: int
    results: tuple[Result, ...]

    _TITLE: ClassVar = "Laws for"
    _MARKS: ClassVar = _MARKS

    def __post_init__(self) -> None:
        about = tuple(replace(result, subject=self.subject) for result in self.results)
        object.__setattr__(self, "results", about)

    @property
    def failures(self) -> list[Result]:
        """The results of the laws that failed."""
        return [result for result in self.results if result.status == "failed"]

    @property
    def ok(self) -> bool:
        """Whether no law failed."""
        return not self.failures

    def __bool__(self) -> bool:
        return self.ok

    def __getitem__(self, law: str) -> Result:
        results = {result.law: result for result in self.results}
        if law not in results:
            raise KeyError(f"no law is named {law!r}; the names are {', '.join(results)}")
        return results[law]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __contains__(self, law: str) -> bool:
        return any(result.law == law for result in self.results)

    @property
    def summary(self) -> str:
        """One line that counts the laws which held, failed and did not apply."""
        counts = Counter(result.status for result in self.results)
        methods = Counter(result.method for result in self.results if result)
        how = ", ".join(f"{count} {method}" for method, count in methods.items())
        return (
            f"{counts['held']} held{f' ({how})' if how else ''}, {counts['failed']} failed, "
            f"{counts['not applicable']} not applicable"
        )

    def __repr__(self) -> str:
        width = max(len(result.law) for result in self.results)
        rows = [f"  {self._MARKS[r.status]:6}  {r.law:{width}}  {r.evidence}" for r in self.results]
        title = f"{self._TITLE} {self.subject}, seed {self.seed}"
        return _in_ascii("\n".join([title, *rows, self.summary]))

    def _repr_html_(self) -> str:
        def row(result: Result) -> str:
            cells = (result.law, result.status, result.statement, result.evidence)
            style = "text-align: left" + "; color: #c62828" * (result.status == "failed")
            return "".join(f'<td style="{style}">{html.escape(cell)}</td>' for cell in cells)

        caption = html.escape(f"{self.subject}, seed {self.seed}: {self.summary}")
        rows = "".join(f"<tr>{row(result)}</tr>" for result in self.results)
        return f"<table><caption>{caption}</caption>{rows}</table>"


class Classification(Report):
    """The properties that a subject has or lacks, as `classify` returns them.

    It is a `Report` whose laws are properties: `report["strict"]` is true if the subject is strict.

    Examples:
        >>> from lattice_am import laws
        >>> laws.classify("minimum").summary
        'It has: continuous, idempotent, divisible, lipschitz'
    """

    _TITLE: ClassVar = "Properties of"
    _MARKS: ClassVar = {"held": "yes", "failed": "no", "not applicable": "n/a"}

    @property
    def summary(self) -> str:
        """One line that names the properties which the subject has."""
        return f"It has: {', '.join(result.law for result in self if result) or 'none of these'}"
