"""A jitclass, its instances and its type taken apart and put together again, since numba refuses to pickle them."""

import functools
from collections.abc import Callable
from typing import Any

import numba
from numba.experimental import jitclass
from numba.experimental.jitclass.base import JitClassType

Recipe = tuple[Callable[..., Any], tuple[Any, ...]]  # as `__reduce__` gives it


def recipe_of(value: Any) -> Recipe | None:
    """How to make `value` again, if it has to do with a jitclass. The class is made where its `ClassType` is."""
    if isinstance(value, numba.types.ClassType):
        return _class_type, (value.class_name, _members(value), dict(value.struct))
    if isinstance(value, numba.types.ClassInstanceType):
        return getattr, (value.class_type, "instance_type")
    if isinstance(value, JitClassType):
        return _class, (value.class_type,)
    kind = getattr(type(value), "_numba_type_", None)
    if isinstance(kind, numba.types.ClassInstanceType):
        return _instance, (kind.class_type, {field: getattr(value, field) for field in kind.struct})
    return None


_classes: dict[Any, Any] = {}  # by their types, which do not lead back to them


def _members(kind: Any) -> dict[str, Any]:
    members = {name: method.py_func for name, method in kind.jit_methods.items()}
    members |= {name: staticmethod(method.py_func) for name, method in kind.jit_static_methods.items()}
    for name, sides in kind.jit_props.items():
        members[name] = property(*(sides[side].py_func if side in sides else None for side in ("get", "set")))
    return members


def _class_type(name: str, members: dict[str, Any], fields: dict[str, Any]) -> Any:
    made = jitclass(type(name, (), members), fields)
    _classes[made.class_type] = made
    return made.class_type


def _class(kind: Any) -> Any:
    return _classes[kind]


def _instance(kind: Any, fields: dict[str, Any]) -> Any:
    instance = _blank_maker(kind)()
    for name, value in fields.items():
        setattr(instance, name, value)
    return instance


@functools.cache
def _blank_maker(kind: Any) -> Any:
    """A function that makes an instance with zeroed fields. It is compiled while `__init__` does nothing."""
    made, initialise = _classes[kind], kind.jit_methods["__init__"]
    kind.jit_methods["__init__"] = numba.njit(lambda self: None)
    try:
        return numba.njit(())(lambda: made())
    finally:
        kind.jit_methods["__init__"] = initialise
