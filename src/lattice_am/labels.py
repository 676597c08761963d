"""The old home of `lattice_am.encoding.labels`."""

from lattice_am.encoding.labels import *  # noqa: F403
