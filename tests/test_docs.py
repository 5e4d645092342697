"""Every command and example in the README and the docs is run, on fewer deals."""

import io
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client

from tests.helpers import ROOT
from tests.runs.processes import started

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BIN = Path(sys.executable).parent
FEW = ["--deals", "12"]
SMALL_STUDY = [*FEW, "--chart", "win_rates"]
# These take minutes to hours, so make only prints what it would do.
TOO_SLOW = ("test-slow", "lint", "reports", "pages", "weights", "benchmark")


class Reader:
    """Follows one page from top to bottom, as a user in a checkout would."""

    def __init__(self, cli, background):
        self.cli, self.background = cli, background
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = str(free.getsockname()[1])

    def follow(self, kind, text):
        if named := re.match(r"# (\S+\.(?:py|toml|txt|csv))\n", text):
            Path(named[1]).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(re.sub(r"deals=[\d_]+", "deals=12", text), {"__name__": "__main__"})
        else:
            assert kind == "sh"
            for line in re.findall(r"^[^#\n].*", text.replace("8786", self.port), re.MULTILINE):
                name, *words = shlex.split(line, comments=True)
                getattr(self, name.replace("-", "_"))(words)

    def klondike_stats(self, words):
        words, saved_as = (words[:-2], words[-1]) if ">" in words else (words, None)
        for flag in {"--deals", "--winnable"} & set(words):
            words[words.index(flag) + 1] = "3"
        if words[0] == "simulate" and not {"--deals", "--precision"} & set(words):
            words += ["--deals", "100"]
        if words[0] in ("study", "compare", "record"):
            if "--deals" in words:
                del words[(at := words.index("--deals")) : at + 2]
            words += SMALL_STUDY if words[0] == "study" else FEW
        if "--scheduler" in words:
            with Client(words[-1], timeout=200, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=200)
        ending = self.cli("", *words)
        assert (ending.code, bool(ending.out)) == (0, True), ending.err
        if saved_as:
            Path(saved_as).write_text(ending.out)

    def make(self, words):
        """With this environment in the place of the one that make would create."""
        arguments = [*SMALL_STUDY, "--out", Path("made").absolute()]
        arguments = (
            ["tests/game/test_rules.py", "-n0"] if words[0].startswith("test") else arguments
        )
        ready = [f"--old-file=.venv/.has-{extra}" for extra in ("app", "dev", "benchmark")]
        settings = [f"BIN={BIN}", f"ARGS={shlex.join(map(str, arguments))}"]
        run("make", "-C", ROOT, *ready, *settings, *["--dry-run"] * (words[0] in TOO_SLOW), *words)

    def pip(self, words):
        offline = ["--no-deps", "--no-index", "--no-build-isolation"]
        run(BIN / "pip", *words, *offline, "--target", Path("site").absolute(), cwd=ROOT)

    def uv(self, words):
        here = {"UV_NO_SYNC": "1", "UV_PROJECT": str(ROOT), "UV_PROJECT_ENVIRONMENT": sys.prefix}
        few = [ROOT / "tests/game/test_rules.py"] if "pytest" in words else SMALL_STUDY
        run(BIN / "uv", *words, *few, env=os.environ | here | {"UV_OFFLINE": "1"})

    def dask(self, words):
        assert words.pop() == "&"
        assert "--host 127.0.0.1" in (typed := " ".join(words))
        assert "--dashboard-address 127.0.0.1:0" in typed
        self.background.enter_context(started(BIN / "dask", *words, stderr=subprocess.DEVNULL))


def run(*command, **options):
    subprocess.run(command, check=True, **options)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.usefixtures("svg_only")
@pytest.mark.slow
def test_the_examples_run(cli, page, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\nq\n"))  # for `odds --follow`
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    for folder in ("reports", "experiments"):
        shutil.copytree(ROOT / folder, folder)
    with ExitStack() as background:
        reader = Reader(cli, background)
        for kind, text in blocks:
            reader.follow(kind, text)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "reports/README.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[?`]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_readmes_figures_are_the_reports():
    figures = re.findall(
        r"[+−]?\$?[\d.]+%? \([^()]+ to [^()]+\)", (ROOT / "README.md").read_text("utf-8")
    )
    reports = "".join(page.read_text("utf-8") for page in (ROOT / "reports").glob("*/README.md"))
    assert len(figures) >= 8
    for figure in figures:
        assert figure in reports.replace("\xa0", " ").replace("\\", "")
