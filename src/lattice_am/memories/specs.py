"""From a spec, such as `"projection:masking=true"`, to a memory."""

import ast
import inspect
import math
import re
from functools import partial
from typing import Any

from lattice_am.memories.base import Memory
from lattice_am.memories.registry import MEMORIES
from lattice_am.registry import parse_spec

_WORDS = {"none": None, "true": True, "false": False, "inf": math.inf, "-inf": -math.inf}
_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True)
_FLAGS |= dict.fromkeys(("false", "no", "off", "0"), False)


def type_hint(parameter: inspect.Parameter) -> str:
    """Return a parameter's annotation as text; without one, the type of its default."""
    is_declared = parameter.annotation is not parameter.empty
    kind = parameter.annotation if is_declared else type(parameter.default)
    return kind if isinstance(kind, str) else inspect.formatannotation(kind)


def read_argument(cls: type[Memory], name: str, text: str) -> Any:
    """Read an argument from text, by its parameter's annotation or else by its default."""
    text = text.strip()
    try:
        value = ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, RecursionError):
        value = _WORDS.get(text.lower(), text)
    if (parameter := cls.parameters().get(name)) is None:
        return value
    default, hint = parameter.default, type_hint(parameter)
    if repr(text) in (*re.findall("'.*?'", hint), repr(default)):
        return text
    if value is None and (default is None or "None" in hint):
        return None
    is_declared = parameter.annotation is not parameter.empty
    match hint.removesuffix(" | None"):
        case "bool" if text.lower() not in _FLAGS:
            raise ValueError(f"expected true or false for {name}; got {text!r}")
        case "bool":
            return _FLAGS[text.lower()]
        case "int" | "float" if not isinstance(value, int | float):
            raise ValueError(f"expected a number for {name}; got {text!r}")
        case "int" if is_declared and not isinstance(value, int):
            raise ValueError(f"expected a whole number for {name}; got {text!r}")
        case "float" if is_declared:
            return float(value)
        case "str" if is_declared and not isinstance(value, str):
            return text
    return value


def lookup(spec: str) -> partial[Memory]:
    """Find a class of memory without making one.

    Args:
        spec: As for `get`.

    Returns:
        The class, with the parameters that the spec fixes.

    Examples:
        >>> found = lookup("dual-projection")
        >>> found.func.__name__, found.keywords
        ('ProjectionMemory', {'dual': True})
    """
    name, unnamed, texts = parse_spec(spec)
    if unnamed:
        raise ValueError(f"name each parameter, as in 'projection:masking=true'; got {spec!r}")
    is_dual = name not in MEMORIES and MEMORIES.key(name).startswith("dual-")
    maker: Any = MEMORIES.lookup(MEMORIES.key(name).removeprefix("dual-") if is_dual else name)
    params = {key: read_argument(maker.func, key, text) for key, text in texts.items()}
    return partial(maker, **params | ({"dual": True} if is_dual else {}))


def get(spec: Memory | type[Memory] | str, /, **params: Any) -> Memory:
    """Make a memory from its name.

    Args:
        spec: A name from `names()`, which may start with `dual-` and end in `:name=value,...`; or
            a memory, or its class.
        **params: Further parameters. `tnorm` and `algebra` both reach a memory's algebra.

    Returns:
        A new, empty memory.

    Examples:
        >>> get("dual-projection:masking=true", tnorm="product")
        ProjectionMemory(algebra='product', dual=True, masking=True)
    """
    maker = lookup(spec) if isinstance(spec, str) else None
    cls: Any = maker.func if maker else spec if isinstance(spec, type) else type(spec)
    given = (maker.keywords if maker else {}) | params
    params = {cls.parameter_named(name): value for name, value in given.items()}
    memory = _construct(cls, params) if isinstance(spec, str | type) else spec
    if cls.algebra_parameter in params:
        memory = memory.over(params.pop(cls.algebra_parameter))
    return memory.with_params(**params)


def _construct(cls: Any, params: dict[str, Any]) -> Memory:
    """Make a memory, and take its arguments out of `params`; an optional algebra is left there."""
    arguments = {}
    for name, parameter in cls.parameters().items():
        is_required = parameter.default is parameter.empty
        if name in params and (is_required or name != cls.algebra_parameter):
            arguments[name] = params.pop(name)
        elif is_required:
            raise ValueError(f"{cls.__name__} needs a value for {name}")
    memory: Memory = cls(**arguments)
    return memory
