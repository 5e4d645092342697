"""Study files, and the committed reports that come from them."""

import re
import tomllib
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import json

import klondike_stats as ks
from klondike_stats.questions.facts import GROUPINGS
from klondike_stats.reports.report import SECTIONS, Report
from klondike_stats.runs.plan import Plan
from klondike_stats.runs.runner import Runner
from klondike_stats.studies.studyfile import BUILT_IN, read_study
from klondike_stats.studies.topics import check_topic, section_topics
from klondike_stats.texts.language import language
from tests.helpers import ROOT, snapshot

STUDIES = sorted((ROOT / "experiments").glob("*.toml"))
REPORTS = sorted(page.parent for page in (ROOT / "reports").glob("*/README.md"))
INDEX = ROOT / "reports" / "README.md"
CLEAN = 'title = "Косинка"\ndeals = 30\nrules = ["draw1"]\npolicies = ["classic", "greedy"]\n'
CONTRAST = CLEAN + "[[contrast]]\nname = 'Mine'\n"


def read(path):
    """A study's layout and content, and the deals of each of its runs."""
    plan = Plan(None, Runner())
    return *read_study(path, plan), {run: order.stop for run, order in plan.orders.items()}


@pytest.mark.parametrize("study", STUDIES, ids=lambda path: path.stem)
@pytest.mark.usefixtures("svg_only")
@pytest.mark.slow
def test_every_study_runs_at_a_tiny_size(study):
    text = ks.study(study, 3, progress=False).with_name("README.md").read_text("utf-8")
    assert re.search(r"\| Deals \|", text)
    assert not re.search(r"\b(nan|None)\b", text)


@pytest.mark.parametrize("report", REPORTS, ids=lambda path: path.name)
@pytest.mark.usefixtures("svg_only")
@pytest.mark.slow
def test_a_committed_report_is_its_study_and_redraws_from_its_tables(report):
    name, _, lang = report.name.partition("-")
    _, study, runs = read(BUILT_IN if name == "main" else ROOT / "experiments" / f"{name}.toml")
    stored = Report.read(report)
    assert stored.runs == runs
    assert stored.study == json.decode(json.encode(study), type=type(study))
    ks.report(report, lang=lang or "en", report_to="redrawn")
    assert Path("redrawn/README.md").read_text("utf-8") == (report / "README.md").read_text("utf-8")


def win_rates_in(reports):
    figures = defaultdict(set)
    for report in reports:
        for name, table in Report.read(report).tables.items():
            is_plain = name in ("games", "passes") or name.startswith("question")
            if is_plain and "win_rate" in table and not GROUPINGS & {*table.columns}:
                for row in table.drop_nulls("run").iter_rows(named=True):
                    what = row["run"], row.get("where"), row.get("source")
                    figures[what].add((row["win_rate"], row["deals"]))
    return figures


def test_a_players_result_has_one_figure_in_all_the_reports():
    """The main report has smaller samples, and its charts show whole percentages."""
    short = win_rates_in(each for each in REPORTS if each.name.startswith("main"))
    others = win_rates_in(each for each in REPORTS if not each.name.startswith("main"))
    assert len(others) > 300 and len(short.keys() & others.keys()) > 20
    twice = {what: each for what, each in [*short.items(), *others.items()] if len(each) > 1}
    assert not twice, "Give these runs the same `deals` in every study."
    for what in short.keys() & others.keys():
        ((rate, _),), ((other, _),) = short[what], others[what]
        assert abs(rate - other) < 0.01
    for row in Report.read(ROOT / "reports/main").tables["games"].iter_rows(named=True):
        for other, _ in others[row["run"], None, None]:
            assert f"{other:.0%}" == f"{row['win_rate']:.0%}"


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    """Each shipped study's content and samples, with nothing played, and a longer sweep's."""
    found, sweep = [], tmp_path_factory.mktemp("sweep") / "sweep.toml"
    sweep.write_text(
        "[[recycling]]\nrules = ['draw3', 'draw3 --scoring vegas']\npolicies = 'expert'"
    )
    for path in (BUILT_IN, *STUDIES, sweep):
        _, study = read_study(path, plan := Plan(None, Runner()))
        found.append((study, plan.samples()))
    return found


def keys_in(content):
    """The messages that a section's file names."""
    if isinstance(content, dict) and "key" in content:
        return [content["key"]]
    parts = content.values() if isinstance(content, dict) else content
    return [key for part in parts if isinstance(part, dict | list) for key in keys_in(part)]


@pytest.mark.filterwarnings("ignore:expert was not fitted")
@pytest.mark.parametrize("section", SECTIONS)
def test_a_section_passes_the_checks_of_a_users_question(shipped, section):
    """A section leaves out what a study has no rows for, so a mistake in it would be silent."""
    content = tomllib.loads(SECTIONS[section].read_text("utf-8"))
    assert [key for key in keys_in(content) if not language("en").message(key)] == []
    passed, faults = set(), {}
    for study, samples in shipped:
        for topic in section_topics(section, study, samples):
            for number, claims in enumerate([[], *([claim] for claim in topic.claims)]):
                try:
                    check_topic(replace(topic, claims=claims), samples)
                    passed.add((topic.name, number))
                except ks.InputError as error:
                    faults.setdefault((topic.name, number), set()).add(str(error))
    assert {what: errors for what, errors in faults.items() if what not in passed} == {}


@pytest.mark.usefixtures("svg_only")
def test_a_new_section_keeps_each_questions_answer_and_chart(monkeypatch):
    Path("mine.toml").write_text(
        "[[question]]\nname = 'won'\ntitle = 'Won?'\nanswer = 'It wins {policy=classic}.'\n"
        "[[question]]\nname = 'moves'\nmeasure = 'mean_moves'\n"
    )
    monkeypatch.setitem(SECTIONS, "mine", Path("mine.toml"))
    Path("study.toml").write_text(CLEAN + "sections = ['mine']", "utf-8")
    folder = ks.study("study.toml", progress=False).parent
    assert re.search(r"## Won\?\n\nIt wins \d", (folder / "README.md").read_text("utf-8"))
    assert {each.stem for each in folder.glob("*.svg")} == {"question-won", "question-moves"}


@pytest.mark.usefixtures("svg_only")
def test_one_chart_is_never_written_over_another():
    question = "[[question]]\nvariant = 'same'\n"
    Path("study.toml").write_text(CLEAN + "sections = ['questions']\n" + 2 * question, "utf-8")
    with pytest.raises(ks.InputError, match=r"Two charts are named question-same\. .*`variant`"):
        ks.study("study.toml", progress=False)


def test_the_index_names_every_report_and_all_are_small():
    index = INDEX.read_text("utf-8")
    names = {
        name + end for name in ("main", *(each.stem for each in STUDIES)) for end in ("", "-uk")
    }
    assert {report.name for report in REPORTS} == names
    files = snapshot(ROOT / "reports").items()
    assert all(f"({name}/README.md)" in index for name in names)
    # Git stores equal files once, as are the tables of a report in its two languages.
    committed = {data for name, data in files if not name.endswith(("png", "pdf", "html"))}
    assert sum(map(len, committed)) < 4.5e6


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(encoding):
    Path("clean.toml").write_bytes(CLEAN.encode())
    Path("windows.toml").write_bytes(CLEAN.replace("\n", "\r\n").encode(encoding))
    assert read(Path("windows.toml")) == read(Path("clean.toml"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("deals", "deels"), ["key 'deels'", "Did you mean 'deals'"]),
        (CLEAN.replace("30", '"many"'), ["`deals` cannot be 'many'", "whole number"]),
        (CLEAN.replace("draw1", "drow1"), ["`rules`", "Did you mean 'draw1'"]),
        (CLEAN.replace("greedy", "gredy"), ["`policies`", "Did you mean 'greedy'"]),
        (CLEAN + 'charts = ["winrates"]', ["`charts`", "Did you mean 'win_rates'"]),
        (CLEAN + 'size = "huge"', ["size 'huge'", "article, slide, phone"]),
        (CLEAN + 'colors = {classic = "bleu"}', ["colour of classic", "#0072b2"]),
        (CLEAN + "[play]\nrules = 'draw3'", ["`play`", "double brackets"]),
        (CLEAN + "[[play]]\nrules = 'draw3'", ["[[play]] number 1", "`policies` is missing"]),
        (
            CLEAN + "[[solve]]\nrules = 'draw3'\ntheme = 'dark'",
            ["`theme`", "above the first block"],
        ),
        (CLEAN + "deals = 5", ["not valid TOML", "line 5", "'deals = 5'"]),
        ("", ["names nothing to play"]),
        (CLEAN + "[[contrast]]\na = 'expert'", ["[[contrast]] number 1", "needs name ="]),
        (CONTRAST + "a.pases = 3", ["key 'pases'", "Did you mean 'passes'"]),
        (CONTRAST + "a = 3", ["`a` cannot be 3", "{ passes = 3 }"]),
        (CONTRAST + "a.draw = 1", ["Both sides are classic under draw1"]),
        (CONTRAST + "a.decks = 2", ["no deals in common"]),
        (CONTRAST + "a = 'expert:memory=1..2'", ["one of a range"]),
        (CONTRAST + "a = 'expert'\ngoal = 'dolars'", ["Did you mean 'dollars'"]),
    ],
    ids=range(19),
)
def test_a_mistake_names_the_key_and_the_remedy(cli, text, words):
    Path("study.toml").write_text(text, encoding="utf-8")
    ending = cli("study study.toml")
    assert (ending.code, ending.err.count("\n")) == (2, 1)
    for word in ["study.toml", *words]:
        assert word in ending.err
    assert not Path("klondike-results").exists()
