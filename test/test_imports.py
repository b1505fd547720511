"""Imports go one way: between packages, between their rooms, and between files."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ["hlox_dialect", "hlox_lowering", "hlox", "hlox_plugin", "hlox_tools"]
FOLDERS = ["dialect", "lowering", "python", "tools"]


def imports_of(sources):
    """For each module, those among them that it imports, in functions and for typing too."""
    graph = {}
    for module, text in sources.items():
        found = set()
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                found |= {name if name in sources else node.module for name in names}
        graph[module] = found & sources.keys()
    return graph


def rooms_of(graph):
    """The same imports, with each folder or file at the top of a package as one node."""
    rooms = {}
    for module, imported in graph.items():
        room, *others = (".".join(name.split(".")[:2]) for name in (module, *imported))
        rooms.setdefault(room, set()).update(set(others) - {room})
    return rooms


def circle_in(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return " imports ".join(reversed(error.args[1]))
    return None


@pytest.fixture(scope="module")
def imports():
    sources = {}
    for folder in FOLDERS:
        for path in (ROOT / folder).rglob("*.py"):
            parts = path.relative_to(ROOT / folder).with_suffix("").parts
            sources[".".join(parts).removesuffix(".__init__")] = path.read_bytes()
    assert sources.keys() >= set(PACKAGES)
    return imports_of(sources)


def test_a_package_imports_only_those_below_it(imports):
    def height(module):
        return PACKAGES.index(module.partition(".")[0])

    assert not [(a, b) for a in imports for b in imports[a] if height(b) > height(a)]


def test_no_files_import_each_other_in_a_circle(imports):
    assert circle_in(imports) is None


def test_no_rooms_import_each_other_in_a_circle(imports):
    assert circle_in(rooms_of(imports)) is None


def test_a_circle_through_a_function_or_between_rooms_is_seen():
    assert circle_in(imports_of({"p.a": "def f():\n from p import b", "p.b": "import p.a"}))
    graph = imports_of({"p.a.x": "from p.b import f", "p.b": "import p.a.y", "p.a.y": ""})
    assert not circle_in(graph) and circle_in(rooms_of(graph))
