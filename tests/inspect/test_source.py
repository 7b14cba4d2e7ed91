"""Finding a function's source, and proving that it is the code that runs."""

import ast
import gc
import importlib.util
import json
import os
import select
import subprocess
import sys
import textwrap
import weakref
import zipfile
import zipimport
from dataclasses import dataclass

import pytest
from helpers import define

from statesearch._inspect.source import NoSource, nested, source_of, trusted_source_of

SHOW = """\
import ast
from statesearch._inspect.source import NoSource, source_of
def show(function):
    try:
        print("FOUND", ast.unparse(source_of(function).node).split("\\n")[-1].strip())
    except NoSource as error:
        print("LOST", error)

"""


def text(function):
    return ast.unparse(source_of(function).node)


def load(path, source):
    path.write_text(textwrap.dedent(source))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def shown(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=120,
        **options,
    )
    assert done.returncode == 0, done.stderr
    lines = (line.lstrip(">. ") for line in done.stdout.splitlines())
    return [line for line in lines if line.startswith(("FOUND", "LOST"))]


def test_a_method_comes_with_its_place(tmp_path):
    module = load(
        tmp_path / "place.py",
        """\
        import math
        \f
        class Board:
            @staticmethod
            def area(n):
                return math.isqrt(n)  # a comment
        """,
    )
    source = source_of(module.Board.area)
    assert (source.filename, source.class_name) == (str(tmp_path / "place.py"), "Board")
    assert source.node.lineno == 5
    assert source.line(6) == "return math.isqrt(n)  # a comment"
    assert source.line(0) == source.line(99) == ""
    assert source_of(module.Board.area.__code__) is source


@pytest.mark.parametrize("module", [json.decoder, textwrap, zipimport, zipfile, ast])
def test_every_function_of_a_standard_module_is_found(module):
    with open(module.__file__, encoding="utf-8") as file:
        source = file.read()
    made = [
        code
        for code in nested(compile(source, module.__file__, "exec", dont_inherit=True))
        if code.co_flags & 1 and code.co_name.isidentifier() and code.co_name != "__annotate__"
    ]
    assert made
    for code in made:
        assert source_of(code).node.name == trusted_source_of(code).node.name == code.co_name
        assert source_of(code).node.lineno == trusted_source_of(code).node.lineno


@pytest.mark.parametrize("edit", ["n - 1", "n + 2", "1 + n", "n + True", "n + 1.0", "n +"])
def test_a_file_edited_since_import_is_refused(tmp_path, edit):
    path = tmp_path / "edited.py"
    module = load(path, "def step(n):\n    return n + 1\n")
    path.write_text(f"def step(n):\n    return {edit}\n")
    with pytest.raises(NoSource, match="does not match the code that is running"):
        source_of(module.step)


def test_a_file_imported_again_gives_each_function_its_own_source(tmp_path):
    old = load(tmp_path / "again.py", "step = lambda n: n + 1\n").step
    assert text(old) == "lambda n: n + 1"
    new = load(tmp_path / "again.py", "step = lambda n: n + 100\n").step
    assert (text(old), text(new)) == ("lambda n: n + 1", "lambda n: n + 100")


def test_equal_code_in_two_files_keeps_its_own_filename(tmp_path):
    paths = [tmp_path / "one.py", tmp_path / "two.py"]
    functions = [load(path, "def same(): pass\n").same for path in paths]
    assert [source_of(each).filename for each in functions] == list(map(str, paths))


def test_a_zipped_module(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("zipped.py", "step = lambda n: n + 1\n")
    script = f"{SHOW}import zipped\nshow(zipped.step.__code__)"
    path = os.pathsep.join([str(tmp_path / "all.zip"), *sys.path])
    assert shown("-c", script, env={**os.environ, "PYTHONPATH": path}) == ["FOUND lambda n: n + 1"]


def test_the_cache_keeps_no_code_alive():
    function = define("def step(n): return n + 1")["step"]
    references = weakref.ref(function.__code__), weakref.ref(source_of(function))
    del function
    gc.collect()
    assert [each() for each in references] == [None, None]


LAMBDAS = [
    "lambda n: n == 2",
    "lambda n: n > 50",
    "lambda: 1",
    "lambda: 2",
    "lambda: True",
    "lambda k: lambda n: n + k",
    "lambda f=lambda: 3: f",
    "lambda n: [n + i for i in (lambda: range(n))()]",
]


@pytest.mark.parametrize("options", [[], ["-X", "no_debug_ranges"]])
def test_lambdas_on_one_line_are_told_apart(tmp_path, options):
    path = tmp_path / "line.py"
    path.write_text(
        f"{SHOW}all = {', '.join(LAMBDAS)}\nfor each in *all, all[5](1), all[6](): show(each)"
    )
    expected = [*LAMBDAS, "lambda n: n + k", "lambda: 3"]
    assert shown(*options, path) == [f"FOUND {each}" for each in expected]


def test_lambdas_that_differ_only_in_their_defaults():
    one, two = lambda k=1: k + k, lambda k=2: k + k
    assert (text(one), text(two)) == ("lambda k=1: k + k", "lambda k=2: k + k")


def test_asserts_rewritten_by_pytest():
    def checked(n, limit=3):
        total = sum(k for k in range(n) if k != limit)
        assert n >= 0, "negative"
        for k in range(n):
            assert (
                k < n  # It takes more than one line.
                or total
            )
        return total + 1

    assert source_of(checked).node.name == "checked"
    assert source_of(test_asserts_rewritten_by_pytest).node.body[0].name == "checked"


def test_an_edit_beside_a_rewritten_assert_is_refused(tmp_path):
    (tmp_path / "test_edited.py").write_text(
        SHOW
        + textwrap.dedent("""
        def step(n):
            assert n
            return n + 1

        def test_it():
            with open(__file__, "r+") as file:
                edited = file.read().replace("n + 1", "n - 1", 1)
                file.seek(0)
                file.write(edited)
            print()
            show(step)
        """)
    )
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    (line,) = shown("-m", "pytest", "-qs", cwd=tmp_path, env=environment)
    assert "does not match" in line


@pytest.mark.parametrize("header", ["", "from __future__ import annotations\n"])
def test_annotations_lazy_or_not(header):
    names = define(
        f"{header}class Board:\n"
        "    size: int\n"
        "    def moves(self, n: int) -> list[int]:\n"
        "        def twice(k: int) -> int: return 2 * k\n"
        "        return twice\n"
    )
    moves = names["Board"]().moves
    assert source_of(moves.__func__).node.name == "moves"
    assert source_of(moves(1)).node.name == "twice"


def test_what_has_no_source_says_why():
    @dataclass
    class Point:
        x: int

    async def waits():
        pass

    for function in eval("lambda n: n"), Point.__init__:
        with pytest.raises(NoSource, match=r"kept no source.*in a file or a notebook cell"):
            source_of(function)
    with pytest.raises(NoSource, match="async"):
        source_of(waits)


COMMAND = f"{SHOW}show(lambda n: ast.walk(n))"


@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", COMMAND],
        ["-uc", COMMAND, "-c", "other"],
        ["-Bc", COMMAND],
        ["-I", "-c", COMMAND],
        ["-OO", "-Wignore::DeprecationWarning", "-X", "utf8", f"-uc{COMMAND}"],
        ["--check-hash-based-pycs", "never", "-uW", "once", "-c", COMMAND],
    ],
    ids=range(6),
)
def test_a_command_line(arguments):
    assert shown(*arguments) == ["FOUND lambda n: ast.walk(n)"]


def test_a_script_on_standard_input_says_why_not():
    (line,) = shown("-", input=COMMAND)
    assert line.startswith("LOST Python keeps no source for a script read from standard input")


def typed(lines, **environment):
    """What `show` prints when the lines are typed at a terminal."""
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "1", **environment}
    output = b""
    with subprocess.Popen([sys.executable, "-qic", SHOW], env=environment, **streams) as process:
        try:
            while b">>>" not in output and select.select([ours], [], [], 60)[0]:
                output += os.read(ours, 4096)
            os.write(ours, "".join(f"{line}\n" for line in (*lines, "print(6 * 7007)")).encode())
            while b"42042" not in output and select.select([ours], [], [], 60)[0]:
                output += os.read(ours, 4096)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    return [line.partition("FOUND ")[2] for line in output.decode().splitlines() if "FOUND" in line]


@pytest.mark.skipif(sys.version_info < (3, 13), reason="the prompt keeps its source from 3.13")
@pytest.mark.parametrize("basic", ["", "1"], ids=["new", "basic"])
def test_the_prompt(tmp_path, basic):
    lines = [
        "def step(n): return ast.walk(n)",
        "",
        "first = step",
        "def step(n): return lambda: n + 2",
        "",
        "show(first); show(step(1).__code__); show(lambda n: n - 1)",
    ]
    found = typed(lines, PYTHON_BASIC_REPL=basic, PYTHON_HISTORY=str(tmp_path / "history"))
    assert found == ["return ast.walk(n)", "lambda: n + 2", "lambda n: n - 1"]


AS_IN_IPYTHON_7 = """
import linecache
def cache(*arguments, original=get_ipython().compile.cache, **options):
    name = original(*arguments, **options)
    size, _, *rest = linecache.cache[name]
    cells = vars(linecache).setdefault("_ipython_cache", {})
    cells[name] = linecache.cache[name] = size, 1.5e9, *rest
    return name
get_ipython().compile.cache = cache
"""


@pytest.mark.parametrize("setup", ["", AS_IN_IPYTHON_7], ids=["installed", "as in 7"])
def test_timed_cells_of_ipython(tmp_path, setup):
    if not importlib.util.find_spec("IPython"):
        pytest.skip("IPython is not installed")
    cells = [
        setup,
        SHOW,
        "def step(n):\n    return n + 1\nshow(step)",
        "%%time\n\nimport math\ndef step(n):\n    return math.isqrt(n)\nshow(step)",
        "%%time\nclass Board:\n    def step(self, n):\n        return n + 3",
        "%%time\nclass Other:\n    def step(self, n):\n        return n + 4",
        "show(Board.step); show(Other.step)",
        "%time show(lambda n: n + 5)",
        "%%timeit -n 1 -r1 k = 6\nimport math\ndef step(n):\n    return math.comb(n, k)\n"
        "show(step)",
        "%timeit -n 1 -r 1 show(lambda n: n + 7)",
        "%%time\n%time show(lambda n: n + 8)",
    ]
    script = (
        "from IPython.core.interactiveshell import InteractiveShell\n"
        f"for cell in {cells!r}: InteractiveShell.instance().run_cell(cell).raise_error()"
    )
    found = shown("-c", script, env={**os.environ, "IPYTHONDIR": str(tmp_path)})
    assert [line.removeprefix("FOUND ") for line in found] == [
        "return n + 1",
        "return math.isqrt(n)",
        "return n + 3",
        "return n + 4",
        "lambda n: n + 5",
        "return math.comb(n, k)",
        "lambda n: n + 7",
        "lambda n: n + 8",
    ]


def test_trusted_source_finds_methods_inner_functions_and_lambdas(tmp_path):
    module = load(
        tmp_path / "kernel.py",
        """\
        class Table:
            @staticmethod
            def find(key):
                def probe(): return key
                return probe, lambda: 1, lambda: 2
        """,
    )
    probe, _, two = module.Table.find(0)
    source = trusted_source_of(module.Table.find.__code__)
    assert (source.class_name, source.line(source.node.lineno)) == ("Table", "def find(key):")
    assert trusted_source_of(probe.__code__).node is source.node.body[0]
    assert ast.unparse(trusted_source_of(two.__code__).node) == "lambda: 2"
