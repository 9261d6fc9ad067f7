import shutil
import traceback
from pathlib import Path

import numpy as np
import pytest

import puzzlekit
from puzzlekit._jit import compiler
from tests.jit.samples import in_new_process

REFUSAL = """import sys, numpy as np
from puzzlekit.sudoku import kernels
try:
    kernels.put(kernels.new_packing(np.zeros((4, 4))), 0, 0, 5)
except ValueError as error:
    print(error, "numba.np.arraymath" in sys.modules, sep=" | ")
"""


def first(numbers):
    return numbers[0]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def was_loaded(dtype=np.int64):
    """Call the kernel as a new process would."""
    fresh = compiler.kernel(first)
    assert fresh(np.array([7], dtype)) == 7
    return bool(fresh.compiled.stats.cache_hits)


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda whole: whole[:-100], lambda whole: whole[:999] + b"\xcc" * 99 + whole[1098:]]
)
def test_a_damaged_file_is_a_miss_and_is_mended(folder, damage):
    assert [was_loaded(), was_loaded()] == [False, True]
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [was_loaded(), was_loaded()] == [False, True]


def test_the_code_for_one_signature_is_never_taken_for_another(folder):
    assert [was_loaded(np.int8), was_loaded(np.float64)] == [False, False]
    one, other = folder.iterdir()
    shutil.copy(one, other)
    assert was_loaded(np.int8) != was_loaded(np.float64)


def test_an_error_names_its_own_file_though_a_copy_was_compiled_before(folder, tmp_path):
    for name, hits in (("original.py", 0), ("copy.py", 0), ("original.py", 1)):
        file, names = tmp_path / name, {"__name__": __name__}
        file.write_text("def refuse():\n    raise ValueError\n")
        exec(compile(file.read_text(), file, "exec"), names)
        refuse = compiler.kernel(names["refuse"])
        with pytest.raises(ValueError) as caught:
            refuse()
        assert traceback.extract_tb(caught.tb)[-1].filename == str(file)
        assert len(refuse.compiled.stats.cache_hits) == hits


def test_a_kernel_that_raises_works_from_the_cache_without_what_only_compiling_needs(folder):
    said = "there is no value 5: this board has the values from 1 to 4"
    assert [in_new_process(REFUSAL), in_new_process(REFUSAL)] == [f"{said} | True", f"{said} | False"]


def test_a_cache_that_cannot_be_written_is_done_without(folder):
    folder.write_text("a file, where the folder should be")
    assert [was_loaded(), was_loaded()] == [False, False]


@pytest.mark.parametrize(
    ("edited", "counts"),
    [("sudoku/_methods/packing.py", True), ("_jit/bits.py", True), ("trapezi/_methods/local_search.py", False)],
)
def test_the_hash_covers_what_a_kernel_imports_however_indirectly(tmp_path, monkeypatch, edited, counts):
    kit = shutil.copytree(Path(puzzlekit.__file__).parent, tmp_path / "puzzlekit")
    monkeypatch.setattr(compiler, "_ROOT", tmp_path)
    before = compiler.source_hash(f"{kit}/sudoku/_methods/greedy.py")
    (kit / edited).write_text((kit / edited).read_text() + "# an edit\n")
    assert (compiler.source_hash(f"{kit}/sudoku/_methods/greedy.py") != before) == counts


def test_code_that_was_loaded_before_an_edit_is_not_kept_for_the_edited_file(tmp_path, monkeypatch):
    edited, fresh = (shutil.copytree(Path(puzzlekit.__file__).parent, tmp_path / name / "puzzlekit") for name in "ab")

    def hash_in(kit, module):
        monkeypatch.setattr(compiler, "_ROOT", kit.parent)
        return compiler.source_hash(f"{kit}/sudoku/_methods/{module}.py")

    assert hash_in(edited, "packing")
    for file in (kit / "sudoku/_methods/packing.py" for kit in (edited, fresh)):
        file.write_text(file.read_text() + "# an edit\n")
    assert hash_in(edited, "greedy") != hash_in(fresh, "greedy")
