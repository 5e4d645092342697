"""A live function's run id follows every edit, and nothing else."""

import subprocess
import sys
from types import ModuleType

import pytest

from klondike_stats.policyfiles.fingerprint import fingerprint
from tests.helpers import ROOT

HELPERS = {
    "named tuple": "class H(typing.NamedTuple):\n    x: int\n    def f(self): return {}\nh = H(1)",
    "dict": "class H(dict):\n    def f(self): return {}\nh = H()",
    "text": "class H(str):\n    def f(self): return {}\nh = H()",
    "enum": "class H(enum.IntEnum):\n    A = 1\n    def f(self): return {}\nh = H.A",
    "slots": "class H:\n    __slots__ = ['x']\nh = H()\nh.x = {}",
    "dataclass": "@dataclasses.dataclass\nclass H:\n    x: int = {}\nh = H()",
    "abstract": "class H(abc.ABC):\n    x: int\n    def __new__(cls): return {}\nh = H",
    "cached": "class H:\n    @functools.cached_property\n    def f(self): return {}\nh = H()",
    "memoized": "@functools.cache\ndef h(): return {}",
    "deque": "h = collections.deque([lambda: {}])",
    "default": "h = collections.defaultdict(lambda: {})",
    "set": "h = {{'a', 'b', 'c', '{}'}}",
}
IMPORTS = "import abc, collections, dataclasses, enum, functools, typing"


def run_id(helper, value):
    namespace = {"__name__": "__main__"}
    exec(f"{IMPORTS}\n{HELPERS[helper].format(value)}\ndef play(view, moves): return h", namespace)
    return fingerprint(namespace["play"])


@pytest.mark.parametrize("helper", HELPERS)
def test_an_edit_to_anything_that_it_uses_makes_a_new_run(helper, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    assert run_id(helper, 1) == run_id(helper, 1) != run_id(helper, 2)


def test_another_process_gives_the_same_ids():
    code = (
        "from tests.policyfiles.test_fingerprint import *; print([run_id(h, 1) for h in HELPERS])"
    )
    first, second = (subprocess.check_output([sys.executable, "-c", code], cwd=ROOT) for _ in "12")
    assert first == second
