import shutil
import zipfile
from pathlib import Path

import pytest

import puzzlekit as pk
from tests.judges.sudoku_judge import judge, read_input
from tests.lab.stores import one_cell, snapshot

MEMBERS = [f"output_{case:02}.txt" for case in range(1, 11)]


@pytest.fixture
def clone(official):
    """What git tracks of a store in which each official case has one cell filled."""
    pk.lab.solve(None, one_cell, results="whole")
    shutil.copytree("whole/ioi2017", "results/ioi2017")
    return official


def members():
    with zipfile.ZipFile("submission.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_the_zip_is_flat_and_scores_what_it_claims(clone):
    submission = pk.lab.collect()
    assert list(members()) == MEMBERS and submission.judged and not submission.missing
    scores = [judge(read_input((clone / f"{name[7:9]}.in").read_text()), text)[0] for name, text in members().items()]
    assert submission.score == pytest.approx(sum(scores))


def test_a_clone_is_a_whole_store_that_an_idle_run_leaves_alone(clone, capsys):
    before = snapshot("results/ioi2017")
    assert not pk.lab.solve(None, one_cell, seed=1).improved.any()
    assert snapshot("results/ioi2017") == before and capsys.readouterr().err == ""


def test_missing_and_damaged_cases_are_named(clone):
    Path("results/ioi2017/output_03.txt").unlink()
    shutil.copy("results/ioi2017/output_01.txt", "results/ioi2017/output_07.txt")
    assert pk.lab.collect().missing == ("03", "07") and len(members()) == 8


def test_one_strategys_bests_can_be_collected(official):
    first = pk.lab.testcases()[0]
    pk.lab.solve(first, one_cell)
    pk.lab.add(first, [[3, 2, 4, 1], [1, 4, 2, 3], [4, 3, 1, 2], [2, 1, 3, 4]])
    assert (pk.lab.collect(strategy="one_cell").score, pk.lab.collect().score) == (1.25, 10)


def test_without_the_inputs_it_checks_what_it_can_and_touches_nothing(clone, monkeypatch, capsys):
    judged = pk.lab.collect()
    monkeypatch.delenv("PUZZLEKIT_DATA")
    submission = pk.lab.collect()
    assert (submission.score, submission.missing, submission.judged) == (judged.score, (), False)
    assert "could not be checked" in capsys.readouterr().err
    Path("results/ioi2017/output_02.txt").write_text(str(pk.lab.testcases("lookalike")[1]))
    before = snapshot("results/ioi2017")
    pk.lab.solve(None, one_cell)
    assert pk.lab.collect().missing == ("02",) and snapshot("results/ioi2017") == before


def test_lookalikes_never_pass_for_a_submission():
    pk.lab.solve(pk.lab.testcases("lookalike")[:3], one_cell)
    assert "Look-alikes cannot stand in" in str(pk.lab.collect())
    shutil.copytree("results/lookalike", "results/ioi2017")
    assert len(pk.lab.collect().missing) == 10 and not Path("submission.zip").exists()


def test_a_damaged_output_is_restored_from_an_own_best(official):
    pk.lab.solve(["01", "2"], one_cell)
    output = Path("results/ioi2017/output_02.txt")
    intact = output.read_text()
    output.write_text("junk")
    assert len(pk.lab.collect().missing) == 8 and members()["output_02.txt"] == output.read_text() == intact
