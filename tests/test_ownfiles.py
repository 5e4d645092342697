"""A file is replaced only if we wrote it, and it is unchanged since."""

import shutil
import tomllib
from pathlib import Path

import pytest
from PIL import Image

import klondike_stats as ks
from klondike_stats.ownfiles import LEDGER, OwnFiles
from klondike_stats.policies.expert.fitting import Fit
from tests.helpers import DATA, snapshot

pytestmark = pytest.mark.usefixtures("svg_only")

CHART = "simulate --draw 1,3 --deals 30 --picture"
LOG = "Date,Result\na,won\n"
TUNE = "tune --policy mine.toml --deals 50"
LIST = 'base = "classic"\n[[rule]]\nplay = "turns_card"\n'


@pytest.mark.parametrize(("name", "text"), [("me.csv", LOG), ("me.txt", "To do: a\n\nDone: b\n")])
@pytest.mark.parametrize("drawn_before", [False, True])
def test_a_file_beside_a_chart_is_kept_and_no_game_is_played(cli, name, text, drawn_before):
    if drawn_before:
        assert cli(CHART, "me.svg", "--out", "first").code == 0
    Path(name).write_text(text)
    before, ending = snapshot("."), cli(CHART, "me.svg")
    assert (ending.code, name in ending.err, snapshot(".")) == (2, True, before)
    with pytest.raises(ks.InputError, match=name):
        ks.picture(ks.summarize(ks.simulate(deals=5, out=None)), "me.png")


def test_a_named_picture_is_replaced_with_its_own_data(cli):
    Path("me.svg").write_text("an old picture")
    assert cli(CHART, "me.svg").code == 0
    first = Path("me.csv").read_bytes()
    assert cli(CHART, "me.svg", "--seed", 1).code == 0
    assert Path("me.csv").read_bytes() != first


@pytest.mark.parametrize(
    "command", [CHART, "deal --picture", "odds --picture", "record 1 2 --picture"]
)
def test_a_picture_never_replaces_its_styles_logo(cli, command):
    Image.new("RGB", (9, 9)).save("logo.png")
    Path("house.toml").write_text('logo = "logo.png"')
    before, ending = snapshot("."), cli(command, "logo.png", "--style", "house.toml")
    assert (ending.code, "reads logo.png" in ending.err, snapshot(".")) == (2, True, before)
    with pytest.raises(ks.InputError, match="reads"):
        ks.picture(ks.Position.start(), "logo.png", style="house.toml")


@pytest.mark.parametrize("command", ["deal --file", "review --line draw"])
def test_a_picture_never_replaces_the_file_of_its_deal(cli, command):
    Path("deal.svg").write_text(text := str(ks.Position.start()))
    assert "reads deal.svg" in cli(command, "deal.svg", "--picture", "deal.svg").err
    assert Path("deal.svg").read_text() == text


def test_the_chart_of_a_record_takes_a_free_name(cli):
    def charts_after(results):
        Path("log.csv").write_text(results)
        command = "record --file log.csv --rules draw3 --policy classic --deals 20 --out ."
        assert cli(command).code == 0
        return {path.name: path.read_bytes() for path in Path().glob("*.svg")}

    Path("record.svg").write_bytes(b"mine")
    charts_after("W\nL\n")
    charts = charts_after("W\nL\nL\n")
    assert (len(charts), charts["record.svg"]) == (2, b"mine")
    assert b"You: 1 of 3" in charts["record-2.svg"]
    Path("record-2.svg").write_bytes(edited := charts["record-2.svg"].replace(b"You", b"I"))
    assert charts_after("W\nL\n")["record-2.svg"] == edited


def study(cli, *flags):
    text = "rules = 'draw3'\npolicies = 'classic'\nsections = ['win_rates']\ndeals = 20"
    Path("study.toml").write_text(text)
    return cli("study study.toml", *flags)


@pytest.mark.parametrize("name", ["README.md", "win_rates.svg", "tables/games.csv"])
def test_an_edited_report_is_refused_before_the_games(cli, name):
    assert study(cli).code == study(cli).code == 0
    with Path("klondike-results/report", name).open("a") as file:
        file.write("\n")
    before, ending = snapshot("."), study(cli, "--deals", 40)
    assert (ending.code, name in ending.err, snapshot(".")) == (2, True, before)


def test_a_report_deletes_only_its_own_unchanged_charts(cli):
    assert cli(CHART, "me.svg").code == study(cli, "--report-to", ".").code == 0
    Path("win_rates.txt").write_text("mine")
    ks.report("klondike-results", report_to=".", charts=[], sections=["win_rates"])
    assert [path.name for path in Path().glob("win_rates.*")] == ["win_rates.txt"]
    assert cli(CHART, "me.svg", "--seed", 1).code == 0


def test_a_comparison_takes_a_free_folder(cli):
    command = "compare --policy classic --policy random --deals 20"
    assert cli(command).code == 0
    Path("klondike-results/comparison/README.md").write_text("mine")
    assert "comparison-2" in cli(command).err
    assert Path("klondike-results/comparison/README.md").read_text() == "mine"


def test_a_released_report_is_copied_before_it_is_redrawn():
    shutil.copytree(DATA / "report_564dabe", "old")
    Path("old/README.md").write_text("edited")
    with pytest.warns(ks.KlondikeWarning, match="A copy is kept"):
        ks.report("old", sections=["win_rates"])
    ks.report("old")
    (copy,) = Path("old").glob("before-upgrade-*")
    assert (copy / "README.md").read_text() == "edited"
    assert ks.tables(copy)["games"].equals(ks.tables("old")["games"])
    assert Path("old/study.toml").exists()


def test_a_ledger_cannot_have_a_file_outside_its_folder_deleted():
    Path("in").mkdir()
    own = OwnFiles(Path("in"), "a test")
    own.write({"../out.txt": b"theirs", "ours.txt": b"ours"})
    own.keep_only({})
    assert snapshot(".") == {"out.txt": b"theirs", f"in/{LEDGER}": b""}


@pytest.mark.parametrize("change", ["edit", "--draw 1", "--goal score"])
def test_a_tuned_file_is_replaced_only_by_the_same_tuning(cli, change):
    Path("mine.toml").write_text(LIST)
    for seed in (1, 2):
        assert cli(TUNE, "--seed", seed, "--json").rows[0]["policy"] == "tuned.toml"
    if change == "edit":
        Path("tuned.toml").write_text(Path("tuned.toml").read_text("utf-8") + "# mine\n", "utf-8")
        change = ""
    kept = Path("tuned.toml").read_bytes()
    assert cli(f"{TUNE} {change} --out tuned.toml").code == 2
    assert "Wrote tuned-2.toml" in cli(f"{TUNE} {change}").out
    assert Path("tuned.toml").read_bytes() == kept


def test_lists_of_one_name_in_two_folders_are_tuned_into_two_files():
    Path("other").mkdir()
    written = []
    for path in (Path("mine.toml"), Path("other/mine.toml")):
        path.write_text(LIST)
        written.append(ks.tune(policy=path, deals=200, progress=False).name)
    assert written == ["tuned.toml", "tuned-2.toml"]


def test_a_fit_that_is_stopped_in_its_last_games_is_not_lost(monkeypatch):
    def stopped(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("klondike_stats.api.tune._figures", stopped)
        ks.tune(deals=512, progress=False)
    whole = ks.tune(deals=512, out="whole.toml", progress=False)
    monkeypatch.setattr(Fit, "_setting", stopped)  # so any further practice fails
    assert ks.tune(deals=512, progress=False).read_bytes() == whole.read_bytes()
    assert "weights" in tomllib.loads(whole.read_text("utf-8"))
    assert not [*Path().glob("*.partial")]
