"""A table says what it is, whatever its players and columns are called."""

from pathlib import Path

import polars as pl
import pytest

import klondike_stats as ks

pytestmark = pytest.mark.usefixtures("svg_only")


def test_a_caption_has_the_tables_own_confidence_also_after_a_filter():
    games = ks.simulate(policy=["classic", "greedy", "random"], deals=200, progress=False)
    ks.picture(ks.summarize(games, 0.5).filter(pl.col("policy") != "random"), "a.svg")
    caption = Path("a.txt").read_text("utf-8")
    assert ("50% intervals" in caption, "95%" in caption) == (True, False)
    with pytest.raises(ks.InputError, match="two kinds or confidence levels"):
        ks.picture(pl.concat([ks.summarize(games, 0.5), ks.summarize(games)]), "b.svg")


def test_the_order_of_the_columns_changes_no_chart():
    table = ks.simulate("--draw 1,3", "classic", 200, by="aces_up", summary=True, progress=False)
    ks.picture(table, "a.svg")
    ks.picture(table.select(reversed(table.columns)), "b.svg")
    assert Path("a.svg").read_bytes() == Path("b.svg").read_bytes()


def test_the_games_of_replay_are_summarized_as_those_of_simulate():
    sides = "vegas3", ["classic", "greedy"], 30
    figures = ["rules", "policy", "deals", "wins", "vegas_ev", "mean_moves_ci"]
    replayed, simulated = (ks.summarize(play(*sides))[figures] for play in (ks.replay, ks.simulate))
    assert replayed.equals(simulated)


@pytest.mark.parametrize("name", ["people", "Mine: good, bad (2)", "x --seed 1"])
def test_a_player_is_on_the_lead_chart_under_any_name(name):
    Path("mine.toml").write_text(f'base = "greedy"\nname = "{name}"')
    Path("study.toml").write_text("rules = 'draw3'\npolicies = ['mine.toml', 'classic']")
    page = ks.study("study.toml", 50, sections=["answers"], progress=False)
    assert name in pl.read_csv(page.with_name("odds_of_winning.csv"))["Player"]
