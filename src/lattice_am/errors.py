"""The exceptions and warnings that are particular to this library."""


class NotFittedError(ValueError, AttributeError):
    """A memory was used before anything was stored in it."""


class ConvergenceError(RuntimeError):
    """Recall reached its step limit without reaching a fixed point."""


class AxiomError(ValueError):
    """A lattice or an algebra breaks a law that it claims; the message has the counterexample."""


class TooLargeError(MemoryError, ValueError):
    """The work would not fit in memory, or is past a stated limit, and was not begun."""


class FormatError(ValueError):
    """A file is damaged, foreign, or of a newer format than this release reads."""


class MissingCodeError(ValueError):
    """A saved memory rests on a user's function or class, and `load` was not given that one."""


class RecallWarning(UserWarning):
    """Recall ended, but not where the caller probably hoped."""


class UncompiledWarning(UserWarning):
    """Numba could not compile an operator, so it runs as plain Python."""


class SetAsideWarning(UserWarning):
    """Part of a file, such as a title or a column of labels, was not read as data."""
