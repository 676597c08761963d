"""Check the axioms and the theorems for any t-norm, algebra, lattice, implication or memory.

Examples:
    >>> from lattice_am import laws, tnorms
    >>> report = laws.check(tnorms.implications.get("reichenbach"))
    >>> report.ok
    True
"""

from lattice_am.laws import strategies
from lattice_am.laws.checking import as_test, check, holds
from lattice_am.laws.report import Counterexample, Report, Result

__all__ = ["Counterexample", "Report", "Result", "as_test", "check", "holds", "strategies"]
