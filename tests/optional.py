"""Dependencies that `make test` does not install."""

import pytest


def require_torch():
    """Return PyTorch, or skip the test or the whole file."""
    reason = "PyTorch is not installed; `make test-torch` installs it"
    return pytest.importorskip("torch", reason=reason, exc_type=ImportError)
