"""What the tests and the examples in docstrings both need."""

import gc

import matplotlib
import pytest

from lattice_am.memories import MEMORIES
from lattice_am.tnorms.registry import TNORMS

matplotlib.use("Agg")
# Compiling makes so many objects that the usual collections take a twentieth of the time.
gc.set_threshold(50_000)


def pytest_ignore_collect(collection_path):
    """Without PyTorch, `lattice_am.nn` cannot be imported for its examples."""
    if collection_path.match("lattice_am/nn/*.py"):
        try:
            import torch  # noqa: F401
        except ImportError:
            return True
    return None


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    """Forget what a test registers."""
    for registry in (TNORMS, MEMORIES):
        monkeypatch.setattr(registry, "items", dict(registry.items))
