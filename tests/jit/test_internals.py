"""numba's private names, which may move in any release. A failure here says which."""

import pkgutil
import re
from operator import attrgetter
from pathlib import Path

import numba
import pytest
from numba.experimental import jitclass

import puzzlekit as pk

IN_MODULES = [
    "numba._helperlib:rnd_seed",
    "numba._helperlib:rnd_get_py_state_ptr",
    "numba._helperlib:rnd_get_np_state_ptr",
    "numba.core.caching:NullCache.load_overload",
    "numba.core.caching:NullCache.save_overload",
    "numba.core.compiler:CompileResult._rebuild",
    "numba.core.compiler:CompileResult._reduce",
    "numba.core.entrypoints:init_all",
    "numba.core.event:Listener",
    "numba.core.registry:cpu_target.typing_context.resolve_value_type",
    "numba.core.runtime:rtsys.initialize",
    "numba.core.serialize:dumps",
    "numba.experimental.jitclass.base:JitClassType",
    "numba.extending:as_numba_type.lookup.items",
]
OF_A_DISPATCHER = ["_cache", "_can_compile", "_make_finalizer", "_numba_type_", "_reset_overloads", "targetoptions"]
OF_A_JITCLASS = ["class_name", "instance_type", "jit_methods", "struct"]


@jitclass([])
class Empty:
    def __init__(self):
        pass


@pytest.mark.parametrize("name", IN_MODULES)
def test_a_name_is_in_its_module(name):
    assert callable(pkgutil.resolve_name(name))


@pytest.mark.parametrize(
    ("owner", "name"),
    [*((numba.njit(lambda: 0), name) for name in OF_A_DISPATCHER), *((Empty.class_type, n) for n in OF_A_JITCLASS)],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_attribute_is_there(owner, name):
    attrgetter(name)(owner)


def test_only_one_file_imports_them():
    files = Path(pk.__file__).parent.rglob("*.py")
    private = re.compile(r"numba\.(core|_\w|experimental)")
    assert [file.name for file in files if private.search(file.read_text())] == ["internals.py"]
