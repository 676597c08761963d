"""How Sphinx builds the manual. The site works from disk, and fetches nothing."""

import sys
from pathlib import Path

import lattice_am

sys.path.append(str(Path(__file__).parent / "sphinx"))

project = "lattice_am"
release = lattice_am.__version__
root_doc = "contents"
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "docstrings",
    "mathml",
]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3

default_role = "literal"
add_module_names = False
autodoc_inherit_docstrings = False
autodoc_member_order = "bysource"
autodoc_mock_imports = ["torch"]
autodoc_preserve_defaults = True
autodoc_typehints = "none"
autodoc_default_options = {"show-inheritance": True}
napoleon_numpy_docstring = False
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"{project} {release}"
html_math_renderer = "mathml"
html_static_path = ["sphinx/style.css"]
html_css_files = ["style.css"]
html_copy_source = html_show_copyright = False
# The excerpts under search results are fetched, which a browser forbids for files on disk.
html_show_search_summary = False
copybutton_exclude = ".gp, .go"
