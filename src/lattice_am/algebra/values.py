"""The old home of names that are now in `lattice_am.encoding`."""

from lattice_am.encoding import *  # noqa: F403
