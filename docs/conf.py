"""Sphinx settings. The build fetches nothing, and `make docs` treats warnings as errors."""

import re

from docutils import nodes
from sphinx import addnodes

import statesearch
from statesearch import puzzles, reachability
from statesearch._core.names import DEFINED_IN

project = "statesearch"
release = statesearch.__version__

# Autodoc reads the docstrings of attributes from the file of a class's __module__.
for cls, module in DEFINED_IN.items():
    cls.__module__ = module

extensions = ["myst_parser", "sphinx.ext.autodoc"]
myst_heading_anchors = 3

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
html_show_sourcelink = False
html_copy_source = False

autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "signature"
autodoc_preserve_defaults = True
autodoc_type_aliases = {"Board": "Board"}
add_module_names = False
python_use_unqualified_type_names = True
# Sphinx measures a signature with its module paths, which are not shown.
maximum_signature_line_length = 160
toc_object_entries_show_parents = "hide"

# A broken link to one of our own names fails the build. Python's names have no page to link to.
nitpicky = True
nitpick_ignore_regex = [
    (
        "py:.*",
        r"(abc|collections\.abc|distributed|graphviz|matplotlib|networkx|os|pathlib|typing)\..*",
    ),
    (
        "py:.*",
        r"Axes|Client|Digraph|MultiDiGraph|Path",
    ),
    (
        "py:.*",
        r"bool|bytes|float|int|object|str|tuple|(Key|Memory|Type|Value)Error|Exception",
    ),
]

# Users get instances of the other classes from a search or from `parse`.
CALLED_BY_USERS = {"BitFlood", "CutVertices", "Disk", "FloodFill"}
TYPE_VARIABLES = {
    **dict.fromkeys(["State", "State_co", "_S"], "State"),
    **dict.fromkeys(["Action", "Action_co", "_A"], "Action"),
    "Value": "Value",
}


def hide_constructor(app, what, name, obj, options, signature, returns):
    if what == "class" and obj.__name__ not in CALLED_BY_USERS:
        return "", None
    return None


def name_type_variables(app, doctree):
    """Write each type variable as plain State or Action, and link Space without its module."""
    for link in list(doctree.findall(addnodes.pending_xref)):
        private = re.fullmatch(r"statesearch\._[\w.]+\.(\w+)", link["reftarget"])
        name = private[1] if private else link["reftarget"]
        if name in TYPE_VARIABLES:
            link.replace_self(nodes.Text(TYPE_VARIABLES[name]))
        elif name in ("Board", "Space"):
            link["reftarget"], link["reftype"] = f"statesearch.{name}", "type"


def name_links_publicly(app, doctree, docname):
    """A link's tooltip would otherwise give the private module that defines its target."""
    for link in doctree.findall(nodes.reference):
        if link.get("reftitle", "").startswith("statesearch._"):
            link["reftitle"] = link.get("refid") or link["refuri"].partition("#")[2]


def check_every_name_is_listed(app, env):
    listed = env.domains["py"].objects
    for module in statesearch, puzzles, reachability:
        for name in module.__all__:
            if f"{module.__name__}.{name}" not in listed:
                raise LookupError(f"{module.__name__}.{name} is missing from docs/reference")


def setup(app):
    app.connect("autodoc-process-signature", hide_constructor)
    app.connect("doctree-read", name_type_variables)
    app.connect("doctree-resolved", name_links_publicly)
    app.connect("env-check-consistency", check_every_name_is_listed)
