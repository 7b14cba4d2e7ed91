"""The source keeps to the layout in docs/contributing.md.

Every import counts, those inside functions and under ``TYPE_CHECKING`` too.
"""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src/statesearch"
# Each may import only those before it.
ORDER = [
    "_eager",
    "_moved",
    "_core",
    "_inspect",
    "_state",
    "_compiler",
    "_engines",
    "_graphs",
    "_api",
    "_grid",
    "reachability",
    "puzzles",
    "__init__",
    "_cli",
    "__main__",
]


def imported(path):
    """The dotted names that a file imports, as tuples."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from ((*node.module.split("."), alias.name) for alias in node.names)


def file_of(name):
    """The file that gives a name in the library, as its path without ``.py``."""
    if SOURCE.joinpath(*name, "__init__.py").exists():
        return (*name, "__init__")
    if name and SOURCE.joinpath(*name[:-1], f"{name[-1]}.py").exists():
        return name
    return file_of(name[:-1])


def exported(package):
    """The names in a package's ``__all__``, which hide its modules of the same names."""
    tree = ast.parse(SOURCE.joinpath(*package, "__init__.py").read_text())
    for node in tree.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            return ast.literal_eval(node.value)
    return []


def target_of(importer, name):
    package, found = name[:-1], file_of(name)
    is_outside = importer[: len(package)] != package
    if is_outside and (*package, "__init__") in FILES and name[-1] in exported(package):
        return (*package, "__init__")
    return found


FILES = {path.relative_to(SOURCE).with_suffix("").parts: path for path in SOURCE.rglob("*.py")}
IMPORTS = sorted(
    {
        (importer, target_of(importer, name[1:]))
        for importer, path in FILES.items()
        for name in imported(path)
        if name[0] == "statesearch"
    }
)


def fork(importer, target):
    """How many packages, from the top, hold both."""
    return next(n for n, (a, b) in enumerate(zip(importer, target, strict=False)) if a != b)


def test_imports_point_up_the_list():
    assert [(a, b) for a, b in IMPORTS if ORDER.index(b[0]) > ORDER.index(a[0])] == []


def test_a_package_is_used_only_through_its_init():
    assert [(a, b) for a, b in IMPORTS if b[fork(a, b) + 1 :] not in [(), ("__init__",)]] == []


def test_no_package_has_a_cycle_among_its_members():
    graph = defaultdict(set)
    for importer, target in IMPORTS:
        length = fork(importer, target) + 1
        graph[importer[:length]].add(target[:length])
    assert len(graph) > 50
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(f"These import each other: {error.args[1]}")


def test_only_the_compiler_and_the_engines_import_numpy_or_llvmlite():
    users = {
        importer[0]
        for importer, path in FILES.items()
        for name in imported(path)
        if name[0] in ("numpy", "llvmlite")
    }
    assert users <= {"_inspect", "_state", "_compiler", "_engines"}
