"""Users' text stays text."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.reports.blocks import Heading, Paragraph
from klondike_stats.reports.markup import to_html
from klondike_stats.reports.report import Layout
from tests.helpers import snapshot


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.slow
def test_users_text_stays_text_everywhere():
    name = "=Ой$a^$<b>|\"x'*"
    Path("odd.toml").write_text(f"base = 'classic'\nname = '''{name}'''", encoding="utf-8")
    study = f"title = '''<script>{name}'''\nrules = 'vegas3'\npolicies = ['odd.toml', 'random']\n"
    Path("study.toml").write_text(
        study + "charts = ['win_rates', 'chance_of_ruin']", encoding="utf-8"
    )
    report = ks.study("study.toml", 50, progress=False).parent
    page = Page((report / "index.html").read_text("utf-8"))
    assert not page.tags & {"script", "b"}
    assert {name, f"<script>{name}"} <= set(page.texts)
    markdown = (report / "README.md").read_text("utf-8")
    assert "| =Ой\\$a^\\$&lt;b&gt;\\|\"x'\\* |" in markdown
    assert "<" not in re.sub("</?(details|summary)>", "", markdown)
    assert name in ElementTree.parse(report / "win_rates.svg").getroot().itertext()
    assert f"'{name}" in pl.read_csv(report / "win_rates.csv")["Player"]
    assert f"'{name} (%)" in pl.read_csv(
        report / "chance_of_ruin-vegas3.csv", has_header=False
    ).row(0)
    assert ks.tables(report)["games"]["policy"][0] == name


@pytest.mark.parametrize("strong", [False, True])
def test_a_sign_stays_on_the_line_of_its_amount(strong):
    page = to_html(
        [Heading("Vegas", 1), Paragraph("<b> nets −$2.99 a game", strong)], "en", Layout()
    )
    assert '&lt;b&gt; nets <span class="amount">−$2.99</span> a game' in page


@pytest.mark.parametrize("name", ["my\xa0way", "👩\u200d💻 plays"])
def test_a_name_may_hold_any_visible_text(name):
    Path("mine.toml").write_text(f'base = "classic"\nname = "{name}"', encoding="utf-8")
    assert ks.simulate(policy="mine.toml", deals=1)["policy"].item() == name


@pytest.mark.parametrize(
    "command", ["replay", "solve", "grade", "replay --policy random --policy classic"]
)
def test_a_deals_id_cannot_steer_the_terminal(cli, command):
    Path("deal.json").write_text(
        json.dumps(ks.deal()[0].to_dict() | {"id": "\x1b[2J\x9b\r\ud800x"})
    )
    said = cli(command, "--file", "deal.json").out
    assert r"\x1b[2J\x9b\r" in said
    assert not {"\x1b", "\x9b", "\r"} & set(said)


@pytest.mark.usefixtures("svg_only")
@pytest.mark.parametrize("working_in", [".", "elsewhere"])
def test_no_published_file_names_a_folder_of_this_machine(cli, tmp_path, monkeypatch, working_in):
    private = tmp_path / "private"
    for folder in (private, private / working_in):
        folder.mkdir(exist_ok=True)
    monkeypatch.chdir(private / working_in)
    (private / "mine.toml").write_text("[[rule]]\nplay = 'to_foundation or turns_card'")
    (private / "mine.py").write_text("def play(view, moves):\n    return None")
    (private / "study.toml").write_text("rules = 'draw3'\npolicies = 'mine.toml'\ncharts = []")
    sides = "--policy", private / "mine.toml", "--policy", f"{private}/mine.py:play"
    said = cli("compare --rules draw1 --deals 30 --jobs 1 --picture a.svg --policy classic", *sides)
    assert cli(re.search("part: klondike-stats (.*)", said.out)[1]).code == 0
    assert cli("tune --deals 5 --policy", private / "mine.toml").code == 0
    assert cli("study --deals 5", private / "study.toml").code == 0
    published = snapshot(".")
    del published["klondike-results/manifest.json"]  # whose commands must run on this machine
    assert [name for name, data in published.items() if b"private" in data] == []
    assert b"--policy mine.toml" in published["klondike-results/comparison/README.md"]
