"""Patterns in files: images, tables of text, workbooks, and NumPy's and MATLAB's arrays.

`read` makes `Patterns` of files, given a `Layout` for what the files cannot say. `read_cues`
reads cues as those patterns were, into a `CueFile`, which lays results out as the cues were. Every
row and column of a file is used, named in the `remarks` as set aside, or refused.
"""

from lattice_am.datasets.cues import CueFile, read_cues, read_originals
from lattice_am.datasets.patterns import Patterns, read
from lattice_am.datasets.scales import Stored
from lattice_am.datasets.table import Layout

__all__ = ["CueFile", "Layout", "Patterns", "Stored", "read", "read_cues", "read_originals"]
