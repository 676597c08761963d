"""Prove or test the axioms, the theorems and your own statements, for any operator or memory.

A law is a statement about all values of its variables, such as T(a, b) = T(b, a). The subject is
what it is about, such as a t-norm T. `check` goes through the laws that a subject must obey,
`decide` takes one of your own, and `classify` finds the usual properties. `countermodel` puts a
statement to every t-norm on the short chains.

Examples:
    >>> from lattice_am import laws
    >>> laws.decide("T(a, b) == T(b, a)", "minimum")
    held  T(a, b) == T(b, a)  proved by Z3
      T: minimum; a, b: any value in [0, 1]
"""

from lattice_am.laws import strategies
from lattice_am.laws.checking import as_test, check, holds
from lattice_am.laws.countermodels import Countermodel, countermodel
from lattice_am.laws.questions import classify, decide
from lattice_am.laws.report import Classification, Counterexample, Report, Result
from lattice_am.laws.resolving import over_ranges

__all__ = [
    "Classification",
    "Counterexample",
    "Countermodel",
    "Report",
    "Result",
    "as_test",
    "check",
    "classify",
    "countermodel",
    "decide",
    "holds",
    "over_ranges",
    "strategies",
]
