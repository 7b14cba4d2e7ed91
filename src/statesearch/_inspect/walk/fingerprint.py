"""The walk from a problem through its code and its data.

The user's functions count by their text, and lead on to the globals, variables and attributes that
they name. Data counts whole, with its types and its order. Installed code counts by its name.
"""

from __future__ import annotations

import contextlib
import enum
import importlib
import os
import sys
import typing
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import (
    BuiltinFunctionType,
    FunctionType,
    MethodType,
    ModuleType,
    UnionType,
)
from typing import Any

import attrs

from statesearch._inspect.reads import READS
from statesearch._inspect.records import MISSING
from statesearch._inspect.syntax import globals_in, operands, text_of
from statesearch._inspect.walk.contents import (
    Opaque,
    attributes,
    contents,
    definition,
    is_namespace,
    is_output,
)
from statesearch._inspect.walk.graph import Graph, LookedUp, Turn, is_code
from statesearch._inspect.walk.members import Members
from statesearch._inspect.walk.origins import (
    LIBRARY,
    Origins,
    is_stable,
    is_standard,
    package,
    public_name,
    release_of,
)
from statesearch._inspect.walk.outside import PATH_METHODS, is_path_class, is_reader
from statesearch._inspect.walk.plain import ATOMS, digest
from statesearch._inspect.walk.uses import ANY_USE, FunctionUses, Use, Uses, uses_in

IDENTITY_VERSION = 2

_SPLITS = 3
_MOST_KEYS_SPLIT = 8
_UNUSED = Use(_SPLITS, _SPLITS, False)
_TALLIES = int, float, bool, list, set, dict, deque, Counter, defaultdict


@attrs.frozen
class Fingerprint:
    """All that some of a problem's methods can read, as it was at one moment."""

    parts: dict[str, str]
    """A digest for each field, method, global and so on, under the name that a message gives it."""
    tallies: frozenset[str]
    """The parts that the methods only count in, or add to."""
    unreached: frozenset[str]
    """The parts that they cannot get at, such as a field that no code names."""
    unseen: list[str]
    """What the methods can read that could not be seen into."""
    classes: list[type]
    """The classes that were met, in order."""
    filenames: dict[str, dict[str, Any]]
    """The files of the user's functions that were met, each with its module's globals."""


def take_fingerprint(
    problem: object,
    methods: Mapping[str, object],
    data: Mapping[str, object],
    tick: Callable[[], None],
) -> Fingerprint:
    """Walk from a problem's fields, and from some methods and data, each under its part's name.

    ``tick`` is called often, and may raise.
    """
    uses, origins = Uses({"": ANY_USE}), Origins([type(problem), *methods.values()])
    while True:
        walk = _Walk(problem, origins, uses, tick)
        walk.run({**methods, **data})
        if walk.is_consistent():
            return walk.result()


class _Walk(Graph):
    """Code that is met late may see more of the data than was assumed. Then it is done again."""

    def __init__(
        self, problem: object, origins: Origins, uses: Uses, tick: Callable[[], None]
    ) -> None:
        super().__init__(tick)
        self._problem, self._origins, self._uses = problem, origins, uses
        self._is_users = origins.is_users
        self._assumed: dict[str, object] = {}
        self._members = Members(problem, origins, uses)
        self._classes: dict[type, str] = {}
        self._read: set[tuple[str, str]] = set()
        self._names: dict[str, set[str]] = {}
        """For each part, the names under which code finds it."""
        self._not_tallies: set[str] = set()
        self._unseen: dict[tuple[str, str], None] = {}
        self._unseen_with_paths: dict[tuple[str, str], None] = {}
        self._has_paths = False
        self._filenames: dict[str, dict[str, Any]] = {}
        self._reads_environment = False

    def run(self, roots: Mapping[str, object]) -> None:
        problem = self._problem
        self.name(problem, "the problem")
        for part, value in roots.items():
            self._add(part, "", "", value)
        self.part = "the problem's class"
        self.write(self._class(type(problem)))
        if package(type(problem)) != LIBRARY or hasattr(problem, "_identity"):
            self.write(self._object(problem, "the field ", _SPLITS + 1))
        while self.step(Turn.CODE) or self._add_named_attributes() or self.step(Turn.UNORDERED):
            pass
        for name in sorted(os.environ) if self._reads_environment else ():
            if f".{name}" in self._uses.names:
                self.part = f"the environment variable {name}"
                self.write(os.environ[name])

    def is_consistent(self) -> bool:
        return all(self._uses.of(name) == use for name, use in self._assumed.items())

    def result(self) -> Fingerprint:
        uses = {part: [self._uses.of(x) for x in names] for part, names in self._names.items()}
        written = {part for part, each in uses.items() if all(x and not x.is_read for x in each)}
        unreached = {part for part, each in uses.items() if not any(each)} - self.shared
        inside = tuple(part + mark for part in unreached for mark in ".[")
        digests = self.digests()
        unreached |= {part for part in digests if part.startswith(inside)} - self.shared
        has_paths = self._has_paths or any(map(is_path_class, self._classes))
        unseen = self._unseen | (self._unseen_with_paths if has_paths else {})
        return Fingerprint(
            digests,
            frozenset(written - self._not_tallies - self.shared),
            frozenset(unreached),
            [
                f"{part}, {why}"
                for part, why in unseen
                if part not in unreached and (part in self.shared or not part.startswith(inside))
            ],
            list(self._classes),
            self._filenames,
        )

    def _use_of(self, name: str) -> Any:
        """How the code so far uses a name. The answer is checked at the end."""
        return self._assumed.setdefault(name, self._uses.of(name))

    def _add(self, part: str, owner: str, name: str, value: object, splits: int = _SPLITS) -> None:
        """Describe a value in its own part. Code finds it by ``name``, or anyhow if empty."""
        if (owner, part) in self._read:
            return
        self._read.add((owner, part))
        self._names.setdefault(part, set()).add(name)
        if type(value) not in _TALLIES:
            self._not_tallies.add(part)
        turn = Turn.CODE if is_code(value) or isinstance(value, ModuleType) else Turn.DATA
        turn = Turn.TABLES if isinstance(value, dict) else turn
        self.later(turn, part, partial(self._take, owner, name, value, splits))

    def _take(self, owner: str, name: str, value: Any, splits: int) -> None:
        if splits and type(value) is dict and _is_like_a_record(value):
            lookups, subscripts, _ = self._use_of(name) or _UNUSED
            self.write(owner, *map(ascii, sorted(value) if lookups else value))
            for key in sorted(value):
                inner = LookedUp.of(value[key], lookups - 1, subscripts - 1)
                inherited = name if type(inner) in (int, float) else ""
                self._add(f"{self.part}[{key!r}]", owner, inherited, inner, splits - 1)
        elif splits and self._is_settings(value):
            node, is_new = self.name(vars(value), "the settings")
            self.write(owner, node)
            if is_new:
                self._members.add(value, node, vars(value))
        elif splits and self._is_split(value):
            node, is_new = self.name(value)
            self.write(owner, node, self._object(value, f"{self.part}.", splits) if is_new else "")
        else:
            self.write(owner, self.text(self._as_seen(name, value)))

    def _is_settings(self, value: object) -> bool:
        """Whether only its named attributes matter, since no code makes another to compare."""
        name = type(value).__name__
        return is_namespace(value) and not (self._use_of(name) or self._use_of(f".{name}"))

    def _is_split(self, value: object) -> bool:
        """Whether it is an object whose attributes get parts of their own."""
        is_special_kind = isinstance(value, type | tuple | enum.Enum) or is_output(value)
        return not (is_stable(type(value)) or is_special_kind)

    def _as_seen(self, name: str, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        lookups, subscripts, _ = self._use_of(name) or _UNUSED
        return LookedUp.of(value, lookups, subscripts)

    def known_as(self, value: Any) -> str | None:
        if isinstance(value, type):
            self._members.may_call(value)
            return self._class(value)
        if isinstance(value, ModuleType):
            return self._module(value)
        if value is os.environ or value is os.getenv:
            self._reads_environment = True
            return "the environment"
        if callable(value) and (name := self._installed_function(value)):
            return name
        return "output" if is_output(value) else None

    def describe(self, value: Any, nesting: int) -> str:
        if isinstance(value, FunctionType):
            return self._function(value) if self._is_users(value) else self._closure(value)
        if isinstance(value, enum.Enum):
            return self._class(type(value)) + self.text(value._value_, nesting)
        if typing.get_origin(value) in (typing.Union, UnionType):  # Its class varies.
            return "union" + self.text(typing.get_args(value))
        if public_name(type(value)) in ("operator.attrgetter", "operator.methodcaller"):
            self._uses.is_wild = True
        return self._object(value, "", 0, nesting)

    def _object(self, value: Any, prefix: str, splits: int, nesting: int = _SPLITS) -> str:
        cls, held = type(value), attributes(value)
        kind = self._class(cls)
        try:
            inside = self.text(contents(value, self.tick), nesting)
        except Opaque:
            self._unseen[self.part, f"which holds a {cls.__name__}"] = None
            inside = "unseen"
        # Only a wildcard sees the order of attributes. Installed code may read any of them.
        order = list(held) if self._use_of(".__dict__") else []
        dot = "." if held and self._origins.is_all_users(cls) else ""
        texts = []
        for name in sorted(held, key=str):
            if splits:
                self._add(
                    prefix + name, self.name(value)[0], dot and dot + name, held[name], splits - 1
                )
            else:
                seen = self._as_seen(dot and dot + name, held[name])
                texts.append(f"{name}={self.text(seen, nesting)}")
        return f"{kind}({inside},{order},{','.join(texts)})"

    def _class(self, cls: type) -> str:
        if (known := self._classes.get(cls)) is not None:
            return known
        if not self._is_users(cls):
            name = self._classes[cls] = self._installed(cls)
            return name
        part = f"the class {cls.__name__}"
        name = self._classes[cls] = self.name(cls, part)[0]
        self._members.add(cls, name, vars(cls))

        def declare() -> None:
            bases = [self._class(base) for base in (type(cls), *cls.__bases__)]
            is_spent = cls in type(self._problem).__mro__ and not issubclass(cls, tuple)
            self.write(name, *bases, "" if is_spent else self.text(definition(cls)))

        self.later(Turn.CODE, part, declare)
        return name

    def _installed(self, named: Any) -> str:
        if not is_stable(named):
            part, here = f"the package {package(named)}", self.part
            if (release := release_of(named), part) not in self._read:
                self._read.add((release, part))
                self.part = part
                self.write(release)
                self.part = here
        return public_name(named)

    def _installed_function(self, value: Any) -> str | None:
        """The name of something that an installed module offers, such as ``random.shuffle``."""
        if isinstance(value, MethodType | BuiltinFunctionType):
            holder = value.__self__
            if isinstance(holder, ModuleType | None):
                if self._is_users(value) and holder is not None:
                    self._unseen[self.part, f"which calls the extension {holder.__name__}"] = None
                return self._installed(value)
            module = sys.modules.get(type(holder).__module__)
            is_offered = module and vars(module).get(getattr(value, "__name__", "")) is value
            if is_offered and not self._is_users(module):
                return f"{package(module)}.{value.__name__}"
        elif isinstance(value, FunctionType) and not self._is_users(value):
            if package(value) == LIBRARY:
                return LIBRARY if value.__name__[:1] == "_" else public_name(value)
            module = sys.modules.get(value.__module__)
            is_offered = module and vars(module).get(value.__name__) is value
            if not value.__closure__ or (is_offered and not self._is_users(module)):
                return self._installed(value)
        elif (
            vars(sys.modules.get("numpy") or sys).get(name := getattr(value, "__name__", ""))
            is value
        ):
            return f"numpy.{name}"
        return None

    def _closure(self, function: FunctionType) -> str:
        """An installed function that was made for the user, as by a decorator."""
        if hasattr(function, "registry"):
            return "dispatch" + self.text(dict(function.registry))
        if is_standard(function) and hasattr(function, "__wrapped__"):
            return package(function) + self.text(function.__wrapped__)
        held = [READS["cell"](function, name) for name in function.__code__.co_freevars]
        return self._installed(function) + self.text((held, function.__defaults__))

    def _module(self, module: ModuleType) -> str:
        if not self._is_users(module):
            return module.__name__
        name, is_new = self.name(module, "the modules")
        if is_new:
            self._members.add(module, name, vars(module))
        return name

    def _function(self, function: FunctionType) -> str:
        code, namespace, uses = function.__code__, function.__globals__, uses_in(function)
        self._filenames[code.co_filename] = namespace
        self._uses.update(uses)
        texts = [text_of(function), self.text((function.__defaults__, function.__kwdefaults__))]
        variables: dict[str, object] = {}
        for name in sorted(set(globals_in(function))):
            variables[name] = READS["global"](function, name)
            if name in namespace and name != "__name__":  # A script may also be imported.
                texts.append(module := self.name(namespace, "the modules")[0])
                self._add(f"the global {name}", module, name, namespace[name])
        assigned = set(operands(function, "STORE_DEREF"))
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            variables[name] = value = READS["cell"](function, name)
            if name not in uses.names or name == "__class__":  # It may be in an annotation.
                continue
            texts.append(node := self.name(cell, "the variables")[0])
            self._add(f"the variable {name}", node, name, value)
            if type(value) in ATOMS and name not in assigned:
                texts.append(self.text(value))
        texts += self._imports(uses, variables)
        texts += self._through_installed_modules(uses, variables)
        own = vars(function) | {"__name__": function.__name__, "__doc__": function.__doc__}
        self._members.add(function, self.name(function)[0], own)
        return digest(texts)

    def _imports(self, uses: FunctionUses, variables: dict[str, object]) -> Iterator[str]:
        """A module may not have been imported yet, and must count the same either way."""
        for name, variable in uses.imports.items():
            found = MISSING
            with contextlib.suppress(Exception):
                top, (parent, _, last) = name.partition(".")[0], name.rpartition(".")
                if top in ("os", "sys") or self._origins.is_users_import(name):
                    found = READS["imported"](None, f"{parent}:{last}")
                    found = importlib.import_module(name) if found is MISSING else found
            variables.setdefault(variable, found)
            if isinstance(found, ModuleType):
                yield self.text(found)

    def _through_installed_modules(
        self, uses: FunctionUses, variables: dict[str, object]
    ) -> Iterator[str]:
        """What it takes from them, such as ``sys.argv``. They have much that it cannot mean."""
        for (variable, *rest), is_pinned in uses.paths.items():
            value, name = variables.get(variable, MISSING), variable
            while rest and isinstance(value, ModuleType) and not self._is_users(value):
                value = READS["attribute"](value, name := rest.pop(0))
            if value is MISSING:
                continue
            is_installed = callable(value) and not self._is_users(value)
            self._has_paths |= is_path_class(value)
            if ((is_installed and is_reader(value)) or value is os.environ) and not is_pinned:
                self._unseen[self.part, f"which uses {name}"] = None
            is_named = is_installed and is_stable(value) and value is not os.getenv
            if value is os.environ or value is os.getenv or not (is_named or name == variable):
                yield self.text(value)
        for name in filter(uses.names.__contains__, PATH_METHODS):
            self._unseen_with_paths[self.part, f"which uses {name[1:]}"] = None

    def _add_named_attributes(self) -> bool:
        """Take in the attributes that the code so far can reach. Returns whether there were any."""
        found = list(self._members.newly_reached(self.tick))
        for part, owner, name, value in found:
            self._add(part, owner, name, value)
        return bool(found)


def _is_like_a_record(value: dict[Any, Any]) -> bool:
    return len(value) <= _MOST_KEYS_SPLIT and all(type(key) is str for key in value)
