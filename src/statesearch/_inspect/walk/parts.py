"""The walk from a problem through its code and its data.

The user's functions count by their text, and lead on to the globals, variables and attributes that
they name. Data counts whole, with its types and its order. Installed code counts by its name.

That gives the *parts*, which stored files hold and which must not change. On its way the walk notes
what `fingerprint` needs to tell whether that was all.
"""

from __future__ import annotations

import contextlib
import enum
import importlib
import os
import sys
import typing
from collections import defaultdict, deque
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

from statesearch._inspect.reads import READS, is_lazy_import
from statesearch._inspect.records import MISSING, fields, lookup, own_method
from statesearch._inspect.syntax import globals_in, operands, text_of
from statesearch._inspect.walk.contents import (
    Opaque,
    attributes,
    cached_items,
    constructor_defaults,
    contents,
    definition,
    is_cache,
    is_namespace,
    is_output,
    is_special,
    is_written_in_c,
)
from statesearch._inspect.walk.graph import Graph, LookedUp, Turn, is_code
from statesearch._inspect.walk.losses import (
    further_definition,
    is_summary,
)
from statesearch._inspect.walk.members import COPIERS, Members
from statesearch._inspect.walk.origins import (
    LIBRARY,
    Origins,
    is_impostor,
    is_stable,
    is_standard,
    package,
    peek,
    public_name,
    release_of,
)
from statesearch._inspect.walk.plain import ATOMS, digest
from statesearch._inspect.walk.purity import is_pure, is_pure_package
from statesearch._inspect.walk.uses import FunctionUses, Use, Uses, uses_in

FIELD = "the field "
_SPLITS = 3
_MOST_KEYS_SPLIT = 8
_PRINTERS = ".__repr__", ".__str__", ".__format__"
_UNUSED = Use(_SPLITS, _SPLITS, False)


class Walk(Graph):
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
        self._values: dict[str, list[tuple[str, object]]] = defaultdict(list)
        """For each part, its values with their names."""
        self._records: dict[str, list[object]] = defaultdict(list)
        """The records that a part is a field of. Their generated methods read it."""
        self._intercepted: set[str] = set()
        """The attributes of objects with a ``__setattr__``, which is given each new count."""
        self._kinds: dict[type, dict[str, None]] = defaultdict(dict)
        """The classes of all objects but the problem, each with the parts that hold one."""
        self._outputs: dict[tuple[str, str], None] = {}
        self._field_readers: dict[str, None] = {}
        self._unseen: dict[tuple[str, str], None] = {}
        self._filenames: dict[str, dict[str, Any]] = {}
        self._roots: list[object] = [problem]
        self._globals: list[tuple[Mapping[str, Any], str]] = []
        self._reads_environment = False
        self._impure_classes: set[type] = set()
        self._followed: set[tuple[str, int]] = set()
        """The modules that a function's own text takes names from, each with its part."""
        self._is_problem_used_whole = False
        self._is_shipped = hasattr(type(problem), "_identity")
        """Whether the library's own code, which is not followed, reads the problem's fields."""
        self._attribute = ""
        """The name of the attribute that is being described, if it has no part of its own."""
        self._sets: dict[tuple[str, str], list[Any]] = defaultdict(list)
        self._further: deque[tuple[str, Callable[[], object]]] = deque()
        """What gives the values that are described after the parts, each with its part."""

    def run(self, roots: Mapping[str, object]) -> None:
        problem = self._problem
        self.name(problem, "the problem")
        for part, value in roots.items():
            self._add(part, "", "", value)
            self._roots.append(value)
        self.part = "the problem's class"
        self.write(self._class(type(problem)))
        if package(type(problem)) != LIBRARY or self._is_shipped:
            self.write(self._object(problem, FIELD, _SPLITS + 1))
        self._finish()
        for name in sorted(os.environ) if self._reads_environment else ():
            if f".{name}" in self._uses.names:
                self.part = f"the environment variable {name}"
                self.write(os.environ[name])

    def _finish(self) -> None:
        while self.step(Turn.CODE) or self._add_named_attributes() or self.step(Turn.UNORDERED):
            pass

    def is_consistent(self) -> bool:
        return all(self._uses.of(name) == use for name, use in self._assumed.items())

    def meet_set(self, members: set[Any] | frozenset[Any]) -> None:
        if len(members) > 1:
            self._sets[self.part, self._attribute].append(members)

    def _is_more_than_the_problem(self, cls: type) -> bool:
        """Whether code may print or make instances of this class of the problem's."""
        return self._is_users(cls) and (
            self._is_problem_used_whole
            or any(name in self._uses.names for name in _PRINTERS)
            or self._members.can_call(cls)
            or any(cls in kind.__mro__ for kind in self._kinds)
        )

    def _note_unseen(self, why: str) -> None:
        self._unseen[self.part, why] = None

    def _use_installed(self, installed: Any) -> None:
        name = peek(installed, "__name__", package(installed))
        if not is_pure(installed):
            self._note_unseen(f"uses {name}")
        if name in ("fields", "fields_dict"):
            self._field_readers[self.part] = None

    def _then_describe(self, value: object) -> None:
        self._further.append((self.part, lambda: value))

    def _use_of(self, name: str) -> Any:
        """How the code so far uses a name. The answer is checked at the end."""
        return self._assumed.setdefault(name, self._uses.of(name))

    def _add(self, part: str, owner: str, name: str, value: object, splits: int = _SPLITS) -> None:
        """Describe a value in its own part. Code finds it by ``name``, or anyhow if empty."""
        if (owner, part) in self._read:
            return
        self._read.add((owner, part))
        value = _imported(value)
        self._names.setdefault(part, set()).add(name)
        self._values[part].append((name, value))
        turn = Turn.CODE if is_code(value) or isinstance(value, ModuleType) else Turn.DATA
        turn = Turn.TABLES if isinstance(value, dict) else turn
        self.later(turn, part, partial(self._take, owner, name, value, splits))

    def _take(self, owner: str, name: str, value: Any, splits: int) -> None:
        self._is_problem_used_whole |= value is self._problem
        if is_impostor(value):
            self.write(owner, self.text(value))
        elif splits and type(value) is dict and _is_like_a_record(value):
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
            self._further.append((self.part, partial(self._if_used_whole, name, value)))
        elif splits and self._is_split(value):
            node, is_new = self.name(value)
            self.write(owner, node, self._object(value, f"{self.part}.", splits) if is_new else "")
        else:
            self.write(owner, self.text(self._as_seen(name, value)))

    def _is_settings(self, value: object) -> bool:
        """Whether only its named attributes matter, since no code makes another to compare."""
        name = type(value).__name__
        return is_namespace(value) and not (self._use_of(name) or self._use_of(f".{name}"))

    def _if_used_whole(self, name: str, settings: object) -> object:
        return dict(vars(settings)) if not name or name in self._uses.whole else MISSING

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
        self._is_problem_used_whole |= value is self._problem
        if is_impostor(value):
            self._note_unseen(f"holds a {type(value).__name__}")
            return "unseen"
        if isinstance(value, type):
            self._members.may_call(value)
            return self._class(value)
        if isinstance(value, ModuleType):
            return self._module(value)
        if value is os.environ or value is os.getenv:
            self._reads_environment = True
            self._note_unseen("reads the environment")
            return "the environment"
        if callable(value) and (name := self._installed_function(value)):
            self._use_installed(value)
            return name
        if not is_output(value):
            return None
        if is_standard(type(value)) or value is sys.stdout or value is sys.stderr:
            self._outputs[self.part, self._attribute] = None
        else:
            self._note_unseen(f"holds a {type(value).__name__}")
        return "output"

    def describe(self, value: Any, nesting: int) -> str:
        if isinstance(value, FunctionType):
            return self._function(value) if self._is_users(value) else self._closure(value)
        if isinstance(value, enum.Enum):
            return self._class(type(value)) + self.text(value._value_, nesting)
        if typing.get_origin(value) in (typing.Union, UnionType):  # Its class varies.
            return "union" + self.text(typing.get_args(value))
        if public_name(type(value)) in ("operator.attrgetter", "operator.methodcaller"):
            self._uses.is_wild = True
        was_used_whole, text = self._is_problem_used_whole, self._object(value, "", 0, nesting)
        if isinstance(value, MethodType) and value.__self__ is self._problem:
            self._is_problem_used_whole = was_used_whole  # That depends on the method's text.
        return text

    def _object(self, value: Any, prefix: str, splits: int, nesting: int = _SPLITS) -> str:
        cls, held = type(value), attributes(value)
        kind = self._class(cls)
        if value is not self._problem:
            self._kinds[cls][self.part] = None
        if is_summary(value):
            self._note_unseen(f"holds a {cls.__name__}")
        if is_cache(value) and value.cache_info().currsize:
            self._further.append((self.part, lambda: LookedUp.of(cached_items(value), 1, 0)))
        if cls.__dictoffset__ and not held and is_standard(cls):
            self._further.append((self.part, partial(self._named_attributes, value)))
        try:
            inside = self.text(contents(value, self.tick), nesting)
        except Opaque:
            self._note_unseen(f"holds a {cls.__name__}")
            inside = "unseen"
        # Only a wildcard sees the order of attributes. Installed code may read any of them.
        order = list(held) if self._use_of(".__dict__") else []
        dot = "." if held and self._origins.is_all_users(cls) else ""
        texts = []
        for name in sorted(held, key=str):
            if splits:
                if own_method(cls, "__setattr__"):
                    self._intercepted.add(prefix + name)
                if name in (fields(cls) or ()):
                    self._records[prefix + name].append(value)
                self._add(
                    prefix + name, self.name(value)[0], dot and dot + name, held[name], splits - 1
                )
            else:
                seen = self._as_seen(dot and dot + name, held[name])
                outer, self._attribute = self._attribute, dot and dot + name
                texts.append(f"{name}={self.text(seen, nesting)}")
                self._attribute = outer
        return f"{kind}({inside},{order},{','.join(texts)})"

    def _named_attributes(self, value: object) -> object:
        """Those that code names, of an object that its contents stand for."""
        held = object.__getattribute__(value, "__dict__")
        return {x: held[x] for x in held if not is_special(x) and self._uses.of(f".{x}")} or MISSING

    def _class(self, cls: type) -> str:
        if cls not in self._classes and not self._is_users(cls):
            self._classes[cls] = self._installed(cls)
            self._impure_classes |= set() if is_pure(cls) else {cls}
        if cls in self._impure_classes:
            self._note_unseen(f"uses {cls.__name__}")
        if (known := self._classes.get(cls)) is not None:
            return known
        part = f"the class {cls.__name__}"
        name = self._classes[cls] = self.name(cls, part)[0]
        self._members.add(cls, name, vars(cls))

        def declare() -> None:
            bases = [self._class(base) for base in (type(cls), *cls.__bases__)]
            is_spent = cls in type(self._problem).__mro__ and not issubclass(cls, tuple)
            self.write(name, *bases, "" if is_spent else self.text(definition(cls)))
            if not is_spent and (defaults := constructor_defaults(cls)):
                self._then_describe(defaults)
            if further := further_definition(cls):
                self._then_describe(further)
            if is_spent:
                self._further.append((part, partial(self._if_made_again, cls)))
            if is_written_in_c(cls):
                self._note_unseen("is an extension's")

        self.later(Turn.CODE, part, declare)
        return name

    def _if_made_again(self, cls: type) -> object:
        """How a class of the problem's fills its fields only matters to another instance."""
        is_made = self._members.can_call(cls) or any(x in self._uses.names for x in COPIERS)
        if fields(cls) is None or not (is_made and self._is_more_than_the_problem(cls)):
            return MISSING
        return definition(cls), constructor_defaults(cls)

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
        elif vars(sys.modules.get("numpy") or sys).get(name := peek(value, "__name__")) is value:
            return f"numpy.{name}"
        return None

    def _closure(self, function: FunctionType) -> str:
        """An installed function that was made for the user, as by a decorator."""
        self._use_installed(function)
        if hasattr(function, "registry"):
            return "dispatch" + self.text(dict(function.registry))
        if is_standard(function) and hasattr(function, "__wrapped__"):
            return package(function) + self.text(function.__wrapped__)
        held = [READS["cell"](function, name) for name in function.__code__.co_freevars]
        return self._installed(function) + self.text((held, function.__defaults__))

    def _module(self, module: ModuleType) -> str:
        if not self._is_users(module):
            if (self.part, id(module)) not in self._followed:
                self._use_installed(module)
            return module.__name__
        name, is_new = self.name(module, "the modules")
        if is_new:
            self._members.add(module, name, vars(module))
        return name

    def _function(self, function: FunctionType) -> str:
        code, namespace, uses = function.__code__, function.__globals__, uses_in(function)
        self._filenames[code.co_filename] = namespace
        self._uses.update(uses)
        for why in sorted(uses.unseen):
            self._note_unseen(why)
        if not uses.whole.isdisjoint(code.co_varnames[:1]) and self._is_problems(function):
            self._is_problem_used_whole = True
        texts = [text_of(function), self.text((function.__defaults__, function.__kwdefaults__))]
        variables: dict[str, object] = {}
        for name in sorted(set(globals_in(function))):
            variables[name] = _imported(READS["global"](function, name))
            self._globals.append((namespace, name))
            if name in namespace and name != "__name__":  # A script may also be imported.
                texts.append(module := self.name(namespace, "the modules")[0])
                self._add(f"the global {name}", module, name, variables[name])
                self._followed.add((f"the global {name}", id(variables[name])))
        assigned = set(operands(function, "STORE_DEREF"))
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            variables[name] = value = READS["cell"](function, name)
            if name not in uses.names or name == "__class__":  # It may be in an annotation.
                continue
            texts.append(node := self.name(cell, "the variables")[0])
            self._add(f"the variable {name}", node, name, value)
            self._followed.add((f"the variable {name}", id(value)))
            if type(value) in ATOMS and name not in assigned:
                texts.append(self.text(value))
        texts += self._imports(uses, variables)
        texts += self._through_installed_modules(function, uses, variables)
        own = vars(function) | {"__name__": function.__name__, "__doc__": function.__doc__}
        self._members.add(function, self.name(function)[0], own)
        return digest(texts)

    def _is_problems(self, function: FunctionType) -> bool:
        """Whether it may be a method of the problem."""
        owners = function.__code__.co_qualname.split(".")[:-1]
        return any(
            base.__name__ in owners or any(x is function for x in vars(base).values())
            for base in type(self._problem).__mro__
        )

    def _imports(self, uses: FunctionUses, variables: dict[str, object]) -> Iterator[str]:
        """A module may not have been imported yet, and must count the same either way."""
        for name, variable in uses.imports.items():
            found, top = MISSING, name.partition(".")[0]
            with contextlib.suppress(Exception):
                parent, _, last = name.rpartition(".")
                if top in ("os", "sys") or self._origins.is_users_import(name):
                    found = READS["imported"](None, f"{parent}:{last}")
                    found = importlib.import_module(name) if found is MISSING else found
            if found is MISSING and not is_pure_package(top):
                self._note_unseen(f"imports {top}")
            variables.setdefault(variable, found)
            if isinstance(found, ModuleType):
                yield self.text(found)

    def _through_installed_modules(
        self, function: FunctionType, uses: FunctionUses, variables: dict[str, object]
    ) -> Iterator[str]:
        """What it takes from them, such as ``sys.argv``. They have much that it cannot mean."""
        for (variable, *rest), is_harmless in uses.paths.items():
            value, name = variables.get(variable, MISSING), variable
            is_walked = not isinstance(value, ModuleType) and (
                variable in function.__globals__ or variable in function.__code__.co_freevars
            )
            while rest and issubclass(type(value), ModuleType) and not self._is_users(value):
                value = READS["attribute"](value, name := rest.pop(0))
            if value is MISSING:
                continue
            if is_impostor(value):
                self.text(value)
                continue
            if name != variable and is_output(value):
                self._attribute = f".{name}"
                text, self._attribute = self.text(value), ""
                yield text
                continue
            is_hashing = function.__name__ == "__hash__" and (value is hash or value is id)
            if not (is_walked or is_harmless or is_hashing):
                self._then_describe(value)
            method = lookup(value, rest[0]) if rest and isinstance(value, type) else None
            if isinstance(method, classmethod) and package(value) == LIBRARY:  # It may read a file.
                self._note_unseen(f"uses {name}.{rest[0]}")
            is_installed = callable(value) and not self._is_users(value)
            is_named = is_installed and is_stable(value) and value is not os.getenv
            if value is os.environ or value is os.getenv or not (is_named or name == variable):
                yield self.text(value)

    def _add_named_attributes(self) -> bool:
        """Take in the attributes that the code so far can reach. Returns whether there were any."""
        found = list(self._members.newly_reached(self.tick))
        for part, owner, name, value in found:
            self._add(part, owner, name, value)
        return bool(found)


def _imported(value: Any) -> object:
    """A lazy import must count the same before it has been made and after."""
    with contextlib.suppress(Exception):
        return value.resolve() if is_lazy_import(value) else value
    return value


def _is_like_a_record(value: dict[Any, Any]) -> bool:
    return len(value) <= _MOST_KEYS_SPLIT and all(type(key) is str for key in value)
