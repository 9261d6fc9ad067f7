"""A user's strategy as a pickle, with all her code inside: to send to a worker, and to tell if it has changed."""

import functools
import hashlib
import io
import linecache
import marshal
import pickle
import random
import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, cast

import cloudpickle
import numpy as np

from puzzlekit._core.problem import Instance
from puzzlekit._errors import InputError
from puzzlekit._jit import clock
from puzzlekit._jit.compiler import UserKernel
from puzzlekit._jit.mistakes import is_library, is_numbas
from puzzlekit._jit.random import is_random_state

_CachedFunction = type(functools.cache(len))
_GENERATORS = (
    random.Random,
    np.random.RandomState,
    np.random.Generator,
    np.random.BitGenerator,
    np.random.SeedSequence,
)
_BOOKKEEPING = {"_cloudpickle_submodules", "_abc_impl", "__slotnames__", "__firstlineno__"}
_LOADING = {"__builtins__", "__cached__", "__loader__", "__spec__", "__path__", "__file__", "__warningregistry__"}

_registering = threading.RLock()  # cloudpickle has one list of the modules that go by value
_compiled_from: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()  # the digest of each jitted function
_unpickled: dict[str, object] = {}  # on a worker: jitted functions and classes, so that each is compiled once


def is_users(module: object) -> bool:
    """Whether `module` is one that the user may edit, be it a file or a folder without `__init__.py`."""
    names = vars(module) if isinstance(module, ModuleType) else {}
    place = names.get("__file__") or (names.get("__spec__") and next(iter(names.get("__path__", ())), None))
    return isinstance(place, str) and not is_library(place)


def is_plain_instance(value: object) -> bool:
    """Whether `value` is a board or puzzle that its text says all about, unlike one of a user's subclass."""
    return isinstance(value, Instance) and type(value).__module__.startswith("puzzlekit.")


class _Recipe(dict[str, object]):
    """Is unpickled as whatever its recipe makes. It is a dict so that it can stand for a function's globals."""

    def __init__(self, *recipe: Any) -> None:
        self.recipe = recipe

    def __reduce__(self) -> Any:
        return self.recipe


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Also takes the user's modules, and her jitted and cached functions, by their code."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)  # cloudpickle would drop the file's name
        if isinstance(value, ModuleType | FunctionType):
            # A module and its functions must share one namespace, so each gets it from one empty module.
            names = getattr(value, "__globals__", vars(value))
            place = (
                {} if isinstance(self, Survey) else {key: names[key] for key in {"__package__", "__file__"} & {*names}}
            )
            empty = _Recipe(ModuleType, (str(names.get("__name__")),), place)
            shared = self.globals_ref.setdefault(id(names), _Recipe(vars, (empty,)))
            if isinstance(value, ModuleType) and value.__name__ in cloudpickle.list_registry_pickle_by_value():
                return cast, (None, *shared.recipe[1]), {name: names[name] for name in names if name not in _LOADING}
        if isinstance(value, _CachedFunction) and _is_users_function(value.__wrapped__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, UserKernel):
            return self.reduce_jitted(value, value.__reduce__())
        if is_numbas(value):
            from puzzlekit._jit.internals import recipe_of

            if hasattr(value, "py_func") and not _is_users_function(value.py_func) and "<" not in value.__qualname__:
                return value.__qualname__
            if recipe := recipe_of(value):
                is_compiled = hasattr(value, "py_func") or hasattr(value, "class_name")
                return self.reduce_jitted(value, recipe) if is_compiled else recipe
        return super().reducer_override(value)

    def reduce_jitted(self, value: object, recipe: tuple[Any, ...]) -> Any:
        return _once, (Survey(value).digest, *recipe)


class Survey(_Pickler):
    """The `digest` of a value's pickle, and what the pickler met on the way.

    It is the same in every process, as it leaves out where code stands in which file, and the states of random
    generators, which a worker sets anew. What cannot be pickled counts by its type.
    """

    def __init__(self, value: object) -> None:
        self.functions: list[FunctionType] = []  # the user's own
        self.jitted: list[Any] = []
        self.generators: list[object] = []
        hashed = hashlib.sha256()
        super().__init__(SimpleNamespace(write=hashed.update), protocol=4)
        with _users_modules_by_value():
            self.dump(value)
        self.digest = hashed.hexdigest()[:16]

    def persistent_id(self, value: object) -> object:
        """Equal texts may or may not be one object, and a set's order differs between processes."""
        if type(value) is str:
            return value.encode(errors="surrogatepass")
        return sorted(value, key=repr) if type(value) in (set, frozenset) else None  # type: ignore[call-overload]

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _GENERATORS) or is_random_state(value):
            self.generators.append(value)
            return tuple, ([type(value), type(getattr(value, "bit_generator", None))],)
        if isinstance(value, CodeType):
            arguments = sys.argv[1:] if {"argv", "parse_args"}.intersection(value.co_names) else None
            shape = value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_exceptiontable
            return tuple, ([value.co_code, value.co_consts, value.co_names, value.co_varnames, shape, arguments],)
        if is_plain_instance(value):  # whose cached properties come and go
            return tuple, ([type(value), value.as_input(), value.name],)
        if isinstance(value, FunctionType) and _is_users_function(value):
            self.functions.append(value)
        recipe = super().reducer_override(value)
        if isinstance(value, FunctionType | type):
            if recipe is NotImplemented or len(recipe) < 3:  # it goes by its name
                return recipe
            # Of cloudpickle's arguments, a function's globals name its file, and a class's end in an id.
            parts = recipe[1][:1] + recipe[1][4:] if isinstance(value, FunctionType) else recipe[1][:-2]
            states = [{key: state[key] for key in state if key not in _BOOKKEEPING} for state in recipe[2]]
            return list, (), [parts, states]
        if recipe is not NotImplemented:
            return recipe
        try:
            if is_numbas(value) and hasattr(value, "_code"):  # a type, with a number that differs between processes
                return str, (str(value),)
            recipe = self.dispatch_table.get(type(value), lambda one: one.__reduce_ex__(4))(value)
            return (tuple, ([getattr(value, "__module__", ""), recipe],)) if isinstance(recipe, str) else recipe
        except Exception:
            return tuple, ([type(value)],)

    def reduce_jitted(self, value: object, recipe: tuple[Any, ...]) -> Any:
        self.jitted.append(value)
        return list, (), recipe[1]


def pack(strategy: Any) -> tuple[bytes, Survey]:
    """What `unpack` takes. If one of the user's modules cannot be pickled, the worker imports them all by itself."""
    try:
        survey = Survey(strategy)
        files = {function.__code__.co_filename for function in survey.functions}
        parcel = strategy, survey.generators, {file: linecache.getlines(file) for file in files}
        with suppress(Exception), _users_modules_by_value():
            return _dumps((*parcel, None)), survey
        return _dumps((*parcel, survey.digest)), survey
    except Exception as error:
        raise InputError(
            f"{strategy.name} cannot be sent to a worker ({error}): make that object inside the function instead"
        ) from None


def unpack(parcel: bytes, seeds: np.random.SeedSequence) -> Any:
    """A fresh copy of the strategy, with each random generator that it holds seeded from `seeds`."""
    strategy, generators, sources, digest = pickle.loads(parcel)
    if digest and Survey(strategy).digest != digest:
        raise InputError(
            "one of its modules differs from its file, and cannot be sent as it is, since it holds something like a "
            "lock or an open file: make that inside a function, or reload the module"
        )
    for file, lines in sources.items():  # so that a mistake shows its line, though a notebook's cell is on no disk
        linecache.cache[file] = sum(map(len, lines)), None, lines, file
    reseed(generators, seeds)
    return strategy


def reseed(generators: Iterable[Any], seeds: np.random.SeedSequence) -> None:
    """Give each of the `generators`, in place, a stream of its own."""
    for generator in generators:
        (own,) = seeds.spawn(1)
        if isinstance(generator, random.Random):
            generator.seed(own.generate_state(4).tobytes())
        elif isinstance(generator, np.ndarray):
            generator[0] = own.generate_state(1, np.uint64)[0]
        elif isinstance(generator, np.random.RandomState):
            type(generator).__init__(generator, np.random.MT19937(own))
        else:
            bits = getattr(generator, "bit_generator", generator)
            type(bits).__init__(bits, own.generate_state(4))


def recompile_what_changed(strategy: object) -> None:
    """numba freezes the globals and helpers of a function when it compiles it. Drop the code that is out of date."""
    with clock.stopped():  # importing this also keeps the user's own compiling off the clock
        from puzzlekit._jit.internals import forget_machine_code

    with suppress(pickle.PicklingError):  # what is nested too deeply to be pickled can still be run
        for jitted in Survey(strategy).jitted:
            if hasattr(jitted, "py_func") and _compiled_from.get(jitted) != (digest := Survey(jitted).digest):
                (UserKernel.start_afresh if isinstance(jitted, UserKernel) else forget_machine_code)(jitted)
                _compiled_from[jitted] = digest


@contextmanager
def _users_modules_by_value() -> Iterator[None]:
    with _registering:
        known = cloudpickle.list_registry_pickle_by_value()
        own = [one for name, one in list(sys.modules.items()) if is_users(one) and name == one.__name__ not in known]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


def _is_users_function(function: object) -> bool:
    return isinstance(function, FunctionType) and not is_library(function.__code__.co_filename)


def _dumps(value: object) -> bytes:
    stream = io.BytesIO()
    _Pickler(stream).dump(value)
    return stream.getvalue()


def _once(digest: str, make: Callable[..., object], arguments: tuple[object, ...]) -> object:
    if digest not in _unpickled:
        _unpickled[digest] = make(*arguments)
    return _unpickled[digest]


def _cached(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)
