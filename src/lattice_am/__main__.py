"""`python -m lattice_am` is the command `lattice-am`."""

import sys

from lattice_am.cli import main

if __name__ == "__main__":
    sys.exit(main())
