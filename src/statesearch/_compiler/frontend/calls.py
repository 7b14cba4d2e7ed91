"""Calls: finding what is called, and binding its arguments."""

from __future__ import annotations

import functools
import itertools
import operator
import re
from collections.abc import Callable, Sequence
from types import (
    BuiltinFunctionType,
    ClassMethodDescriptorType,
    FunctionType,
    GeneratorType,
    MethodType,
)
from typing import Any

from statesearch._compiler import memory
from statesearch._compiler.frontend import (
    baggage,
    named_fields,
    operators,
    protocols,
    records,
    wrappers,
)
from statesearch._compiler.frontend.arguments import (
    Definition,
    Keywords,
    bind,
    definition_of,
    has_dict,
    keyword_names,
    pack_keywords,
    refuse_dict,
)
from statesearch._compiler.frontend.classes import BASES, BOUND, SLOTS, call_special, is_native
from statesearch._compiler.ir import (
    IF_IT_VARIES,
    NEVER,
    NONE,
    UNREACHABLE,
    Call,
    Failure,
    Form,
    Function,
    Known,
    Machine,
    Place,
    Record,
    Refusal,
    Type,
    Union,
    Value,
    class_of,
    describe,
    name_of,
    raising,
    widen,
)
from statesearch._compiler.primitives import (
    VARIADIC,
    Builder,
    apply_primitive,
    has_primitive,
    known,
    memo,
    sequences,
)
from statesearch._compiler.runtime import iteration
from statesearch._inspect import (
    MISSING,
    builtin_base,
    fields,
    is_generated,
    is_library,
    lookup,
)

_MOST_SPREAD = 6
_WITHOUT_C = (
    "Write it in Python, which is compiled too, or keep its results in a list or a dict that "
    f"__init__ fills. {IF_IT_VARIES}"
)


def _without_class(method: Any, arguments: Sequence[Value]) -> Sequence[Value]:
    """The table has a built-in's class method under its descriptor, for that very class alone."""
    cls = getattr(arguments[0].type, "value", None) if arguments else None
    if cls is not method.__objclass__:
        raise Refusal(f"a call of {name_of(cls)}.{method.__name__}()", "Fill it in a loop.")
    return arguments[1:]


class Caller(Builder):
    """A builder that can call anything."""

    def instance(self, definition: Definition, types: Sequence[Type]) -> Function:
        """The IR of a function for these types of arguments, as far as it is known."""
        raise NotImplementedError

    def call(self, callee: Value | object, /, *arguments: Value, **keywords: Value) -> Value:
        return self.invoke(
            callee if isinstance(callee, Value) else known(callee), arguments, keywords
        )

    def place_of(self, function: Value) -> Place | None:
        value = getattr(function.type, "value", None)
        if not isinstance(value := getattr(value, "__func__", value), FunctionType):
            return None
        return (definition := definition_of(value)).place(definition.graph.line)

    def invoke(
        self,
        callee: Value,
        arguments: Sequence[Value],
        keywords: Keywords,
        rest: Value | None = None,
    ) -> Value:
        """``rest`` is a tuple of varying length, of more positional arguments."""
        type_ = callee.type
        if class_of(type_) is memo.CACHE:
            return self._call_cached(callee, arguments, keywords, rest)
        if type(type_) is Known:
            return self._call_known(callee, type_.value, arguments, keywords, rest)
        if isinstance(type_, Union):
            return self.split(callee, lambda each: self.invoke(each, arguments, keywords, rest))
        if isinstance(type_, Record) and isinstance(form := type_.cls, Form):
            parts = self.parts(callee)
            if form == BOUND:
                return self.invoke(parts[0], [parts[1], *arguments], keywords, rest)
            if form == wrappers.PARTIAL:
                named = dict(zip(keyword_names(parts[2].type), self.parts(parts[2]), strict=True))
                return self.invoke(
                    parts[0], [*self.parts(parts[1]), *arguments], named | dict(keywords), rest
                )
            if form.python_class is FunctionType:
                assert isinstance(form.detail, Definition)
                return self._call_python(form.detail, parts, arguments, keywords, rest)
        if isinstance(type_, Machine):
            return self.call(memory.Function.__call__, callee, *arguments)
        return self._call_instance(callee, arguments, keywords, rest)

    def _call_instance(
        self, callee: Value, arguments: Sequence[Value], keywords: Keywords, rest: Value | None
    ) -> Value:
        cls = class_of(callee.type)
        method = lookup(cls, "__call__") if isinstance(cls, type) else None
        if method is MISSING:
            raise Failure(raising(TypeError, f"a call of {describe(callee.type)}"))
        if has_primitive(method):
            return self.invoke(known(method), [callee, *arguments], keywords, rest)
        if not isinstance(method, FunctionType) and isinstance(callee.type, Known):
            raise Refusal(f"a call of {name_of(callee.type.value)}()", _WITHOUT_C)
        if not isinstance(method, FunctionType) or is_native(callee.type):
            raise Refusal(f"a call of {describe(callee.type)}")
        if rest is not None or keywords:
            return self.invoke(
                self.call(getattr, callee, known("__call__")), arguments, keywords, rest
            )
        return call_special(self, callee, "__call__", *arguments)

    def _call_known(
        self,
        callee: Value,
        function: Any,
        arguments: Sequence[Value],
        keywords: Keywords,
        rest: Value | None,
    ) -> Value:
        protocol: Callable[..., Value] | None = (
            None if keywords else protocols.PROTOCOLS.get((id(function), len(arguments)))
        )
        if (protocol or has_primitive(function)) and baggage.is_used(function, arguments):
            return baggage.call(self, function, arguments, is_plain=not (keywords or rest))
        if protocol is not None and rest is None:
            return protocol(self, *arguments)
        kind = type(function)
        if kind is FunctionType and not has_primitive(function):
            return self._call_function(function, arguments, keywords, rest)
        if kind is MethodType:
            parts = [self.read_of(callee, "attribute", name) for name in ("__func__", "__self__")]
            return self.invoke(self.pack(BOUND, parts), arguments, keywords, rest)
        if kind is BuiltinFunctionType and isinstance(function.__self__, type):
            method = lookup(function.__self__, function.__name__)
            if type(method) is ClassMethodDescriptorType:
                cls = self.read_of(callee, "attribute", "__self__")
                return self.invoke(known(method), [cls, *arguments], keywords, rest)
        if issubclass(kind, BuiltinFunctionType) and type(function.__self__) is re.Pattern:
            pattern = self.read_of(callee, "attribute", "__self__")
            method = known(lookup(re.Pattern, function.__name__))
            return self.invoke(method, [pattern, *arguments], keywords, rest)
        if kind is ClassMethodDescriptorType:
            arguments = _without_class(function, arguments)
        if kind is functools.partial:
            given = [self.read_of(callee, "argument", str(n)) for n in range(len(function.args))]
            named = {name: self.read_of(callee, "keyword", name) for name in function.keywords}
            made = wrappers.make_partial(
                self, self.read_of(callee, "attribute", "func"), given, named
            )
            return self.invoke(made, arguments, keywords, rest)
        if rest is not None:
            return self._call_with_rest(callee, function, arguments, keywords, rest)
        if has_primitive(function) or kind in SLOTS:
            refuse_dict(keywords)
        elif isinstance(function, type) and has_dict(keywords):
            keywords = named_fields.for_class(self, function, len(arguments), keywords)
        if has_primitive(function):
            retry = functools.partial(protocols.with_contents, self, function, keywords=keywords)
            return apply_primitive(self, function, arguments, keywords, retry)
        if function is functools.partial and arguments:
            return wrappers.make_partial(self, arguments[0], arguments[1:], keywords)
        if isinstance(function, type):
            return records.construct(self, function, arguments, keywords)
        if kind in SLOTS or kind is ClassMethodDescriptorType:
            return self._call_builtin(callee, function, arguments, keywords)
        return self._call_instance(callee, arguments, keywords, None)

    def _call_builtin(
        self, callee: Value, function: Any, arguments: Sequence[Value], keywords: Keywords
    ) -> Value:
        """A function written in C that has no primitive of its own."""
        name, owner = function.__name__, getattr(function, "__objclass__", None)
        if isinstance(function, BuiltinFunctionType):
            holder = function.__self__
            if builtin_base(type(holder)) or type(holder) in (set, frozenset):
                method = known(lookup(type(holder), name))
                instance = self.read_of(callee, "attribute", "__self__")
                return self.invoke(method, [instance, *arguments], keywords)
            owner = None
        elif owner in BASES and arguments and not keywords:
            if operators.is_operator(name) and len(arguments) == 2:
                x, y = arguments
                return self.split(y, lambda each: operators.call_slot(self, owner, name, x, each))
            if name in protocols.SPECIAL_METHODS:
                result = protocols.on_contents(self, name, *arguments)
                return self.call(iter, result) if name == "__iter__" else result
            if builtin_base(owner) is dict is not owner and name in (
                "get",
                "items",
                "keys",
                "values",
            ):
                return self.call(getattr(dict, name), *arguments)
        prefix = f"{name_of(owner)}." if owner else ""
        raise Refusal(f"a call of {prefix}{name}(), which is written in C", _WITHOUT_C)

    def _call_with_rest(
        self,
        callee: Value,
        function: Any,
        arguments: Sequence[Value],
        keywords: Keywords,
        rest: Value,
    ) -> Value:
        if function in (min, max, zip) and not arguments:
            if function is zip:
                return self.call(iteration.transpose, rest, **keywords)
            is_many = self.call(operator.gt, self.call(len, rest), known(1))
            self.check(is_many, Refusal(f"{function.__name__}(*items) with one item").reason)
            return self.call(function, rest, **keywords)
        if function is itertools.product:
            columns = sequences.concatenate(self, self.pack(tuple, arguments), rest)
            return self.call(iteration.product, columns, **keywords)
        if has_primitive(function) and function in VARIADIC:
            return self.invoke(known(VARIADIC[function]), arguments, keywords, rest)
        names = fields(function) if isinstance(function, type) else None
        most = _MOST_SPREAD if names is None else len(names) - len(arguments) - len(keywords)
        return self._spread(
            rest, range(most + 1), lambda more: self.invoke(callee, [*arguments, *more], keywords)
        )

    def _spread(self, rest: Value, counts: range, call: Callable[[list[Value]], Value]) -> Value:
        """Make the call for each number of arguments that there may be."""

        def with_count(count: int) -> Value:
            return call([self.call(operator.getitem, rest, known(n)) for n in range(count)])

        def too_many() -> Value:
            raise Failure(Refusal("`*` before this many arguments", "Name the arguments.").reason)

        size = self.call(len, rest)
        tests = [functools.partial(self.call, operator.eq, size, known(count)) for count in counts]
        return self.first_of(tests, [*(functools.partial(with_count, n) for n in counts), too_many])

    def _call_cached(
        self, cached: Value, arguments: Sequence[Value], keywords: Keywords, rest: Value | None
    ) -> Value:
        pieces = [self.pack(tuple, list(map(self.shared, arguments))), *filter(None, [rest])]
        given = sequences.concatenate(self, *pieces)
        return memo.call(self, cached, given, pack_keywords(self, keywords))

    def _call_function(
        self,
        function: FunctionType,
        arguments: Sequence[Value],
        keywords: Keywords,
        rest: Value | None,
    ) -> Value:
        is_method = function.__code__ is records.REPLACE_CODE
        if (is_method or function in records.REPLACERS) and len(arguments) == 1 and rest is None:
            return named_fields.replace(self, arguments[0], keywords, by_constructor=not is_method)
        is_making = function.__code__ is named_fields.MAKE_CODE
        if is_making and len(arguments) == 2 and not keywords and rest is None:
            return named_fields.make(self, *arguments)
        if (
            is_generated(function)
            and operators.is_operator(function.__name__)
            and len(arguments) == 2
        ):
            x, y = arguments
            return self.split(
                y, lambda each: operators.compare_fields(self, function.__name__, x, each)
            )
        return self._call_python(definition_of(function), None, arguments, keywords, rest)

    def _call_python(
        self,
        definition: Definition,
        held: Sequence[Value] | None,
        arguments: Sequence[Value],
        keywords: Keywords,
        rest: Value | None,
    ) -> Value:
        """``held`` are a closure's captured variables, and then its defaults."""
        graph, signature = definition.graph, definition.graph.signature
        room = len(signature.positional) - len(arguments)
        if rest is not None and (room > 0 or not signature.varargs):
            fewest = max(room - len(signature.defaulted) - len(keywords), 0)
            return self._spread(
                rest,
                range(fewest, room + 1 + _MOST_SPREAD * bool(signature.varargs)),
                lambda more: self._call_python(
                    definition, held, [*arguments, *more], keywords, None
                ),
            )
        if not definition.is_runtime:
            arguments = list(map(self.shared, arguments))
            keywords = {name: self.shared(value) for name, value in keywords.items()}
        values = bind(self, definition, held, arguments, keywords, rest)
        values += (held or ())[: len(graph.captured)]
        is_ours = is_library(definition.outermost)
        types = [v.type if is_ours and class_of(v.type) is str else widen(v.type) for v in values]
        if graph.is_generator:
            parts = [*map(self.convert, values, types), Value(NONE)]
            return self.pack(Form(graph.name, GeneratorType, definition), parts)
        function = self.instance(definition, types)
        result = Value(self.observe(function, "result"))
        self.block.operations.append(
            Call(result, function, tuple(values), self.place, self.is_speculative)
        )
        if result.type == NEVER:
            raise Failure(UNREACHABLE)
        return result
