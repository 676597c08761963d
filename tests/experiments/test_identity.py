"""A checkpoint serves a user's class again, in any process, until its code is edited."""

import runpy
import sys
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import lattice_am as la
from lattice_am import experiments
from lattice_am.experiments.identity import identity

FILES = {
    "helping.py": """
import lattice_am as la
SCALES = {"gain": 0.11}
class Dim(la.memories.Rule):
    def step(self, states, known):
        return states * SCALES["gain"] + self.offset()
    @staticmethod
    def offset():
        return 0.12
""",
    "mine.py": """
import threading
import numpy as np
import lattice_am as la
import helping
LOCK, WEIGHTS = threading.Lock(), np.array([0.13])
def helper(x, power=0.14):
    return x**power * WEIGHTS
class Parent(la.Memory):
    floor = 0.15
    def learn(self, data):
        return helping.Dim(data)
class Mine(Parent):
    @property
    def ceiling(self):
        return 0.16
    def learn(self, data):
        with LOCK:
            rule = super().learn(data)
        return lambda cues: helper(rule.step(cues, None)).clip(0, self.ceiling) + self.floor * 0.17
""",
}


@pytest.fixture
def define(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def define(old="", new=""):
        for name, code in FILES.items():
            (tmp_path / name).write_text(code.replace(old, new))
        sys.modules.pop("helping", None)
        return runpy.run_path(str(tmp_path / "mine.py"), run_name="mine")["Mine"]

    yield define
    sys.modules.pop("helping", None)


@pytest.mark.parametrize("number", [f"0.1{digit}" for digit in range(1, 8)])
def test_a_checkpoint_serves_no_edited_class(number, define, tmp_path):
    X, options = np.full((2, 4), 0.5), {"trials": 1, "checkpoint": tmp_path / "done"}
    before = experiments.sweep(X, define(), **options)
    after = experiments.sweep(X, edited := define(number, "0.01"), **options)
    pd.testing.assert_frame_equal(after, experiments.sweep(X, edited, trials=1))
    assert before["nmse"][0] != after["nmse"][0]


def test_an_unedited_class_keeps_its_identity(define, python):
    expected = identity(define()())
    assert (
        identity(define("import helping", "import helping  # moved\n\n")().fit([[0.5]])) == expected
    )
    code = "import mine, lattice_am.experiments.identity as i; print(i.identity(mine.Mine()))"
    assert python(code).strip() == expected


@dataclass(slots=True)
class Slotted:
    gain: float


class Scaled(la.Memory):
    def __init__(self, scale=None):
        self.scale = scale

    def learn(self, data):
        gain = self.scale.gain
        return gain if callable(gain) else lambda cues: gain * cues


@pytest.mark.parametrize(
    "holding", [Slotted, lambda gain: SimpleNamespace(gain=lambda cues: gain * cues)]
)
def test_memories_that_differ_inside_a_parameter_do_not_share_results(holding):
    memories = {gain: Scaled(holding(gain)) for gain in (0.5, 0.75)}
    table = experiments.sweep(np.full((2, 4), 0.5), memories, noises="pepper:0", trials=1)
    assert table["nmse"].tolist() == [(1 - gain) ** 2 for gain in memories]


def halve(cues):
    return cues / 2


def test_an_edit_to_a_function_inside_a_librarys_object_is_seen(monkeypatch):
    before = identity(memory := Scaled(SimpleNamespace(gain=halve)))
    monkeypatch.setattr(halve, "__code__", (lambda cues: cues / 4).__code__)
    assert identity(memory) != before
