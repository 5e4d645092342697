"""What tests of several areas need."""

import json
import math
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from hypothesis import strategies as st

import klondike_stats as ks
from klondike_stats.engine.loop import ENDS
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.notation import move_from_code
from klondike_stats.game.rules import PRESETS
from klondike_stats.policyfiles.resolve import resolve_policy
from tests.referee import House, Referee

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
PROGRAM = [sys.executable, "-m", "klondike_stats"]


def json_lines(name):
    return [json.loads(line) for line in (DATA / name).read_text("utf-8").splitlines()]


def as_deal(row):
    return ks.Deal(tuple(map(tuple, row["tableau"])), tuple(row["stock"]))


def referee_for(deal, rules):
    return Referee(deal.tableau, deal.stock, House.like(rules))


def quick(name):
    """A built-in at a strength that tests can afford."""
    return "search:budget=8,foresight=10" if name == "search" else name


def affordable(name, label, games):
    """`search` is far slower in the variants, whose games are long."""
    return (
        games // {"double": 10, "jokers": 3}.get(label.split()[0], 1) if name == "search" else games
    )


def whole_games(rules, policy, deals, start=0):
    """Each deal, its outcome, and every move played, also the idle ones at the end."""
    outcomes, lines, _ = resolve_policy(policy).play(rules, deals, start, 0, keep_lines=True)
    for cards, outcome, line in zip(deals, outcomes, lines[: len(deals)], strict=True):
        moves = list(map(move_from_code, line[: outcome["moves_played"]].tolist()))
        yield ks.Deal.from_codes(cards, rules), outcome, moves


def referee_games(label, policy, count, seed=1):
    """Play deals, and check every move and counter on the referee.

    Trying auto-complete before every move is slow, so that is done in the first 100 games.
    """
    rules = ks.Rules.parse(label)
    games = whole_games(rules, policy, shuffled(rules, seed, 0, count))
    for number, (deal, outcome, moves) in enumerate(games):
        referee = referee_for(deal, rules)
        kept, finish = referee.counters(), None
        last_card_move = max((index for index, move in enumerate(moves) if ":" in move), default=-1)
        for index, move in enumerate(moves):
            if number < 100 and finish is None and (finish := referee.auto_complete()):
                assert moves[index:] == finish[: rules.move_cap - index]
            referee.play(move)
            kept = referee.counters() if index == last_card_move else kept
        assert {name: outcome[name] for name in kept} == kept
        assert outcome["idle_recycles"] == referee.recycles - kept["recycles"]
        assert outcome["face_down"] == sum(map(len, referee.down))
        end = "won" if referee.won else "cap" if len(moves) == rules.move_cap else "resigned"
        assert ENDS[outcome["end"]] == end
        assert end != "resigned" or referee.auto_complete() is None


def stored(folder, table="games"):
    """What plain polars reads from a results folder."""
    return pl.scan_parquet(f"{folder}/{table}/**/*.parquet").sort("run", "deal").collect()


def snapshot(folder):
    """Every file's bytes, by its path within the folder."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def program(*arguments, **options):
    """Run the real program to its end."""
    command = [*PROGRAM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)


rule_sets = st.builds(
    ks.Rules,
    st.sampled_from(list(PRESETS)),
    draw=st.sampled_from([1, 2, 3, 3, 3, 5, 24]),
    passes=st.sampled_from([None, None, 1, 2, 3]),
    take_backs=st.booleans(),
    sight=st.sampled_from(["packet", "top"]),
    foundation_points=st.sampled_from([10, 10, 0, 100]),
    waste_points=st.sampled_from([5, 5, 0, 20]),
    turn_points=st.sampled_from([5, 5, 7]),
    take_back_penalty=st.sampled_from([15, 15, 0, 200]),
    free_recycles=st.integers(0, 2),
    score_floor=st.booleans(),
    spaces=st.sampled_from(["king", "any"]),
    runs=st.sampled_from(["part", "whole"]),
    scoring=st.sampled_from(["standard", "windows", "vegas"]),
)


def with_unseen_cards_reshuffled(deal, referee, rng):
    """Another deal that would have looked the same so far. The referee says what was seen."""
    piles = [*map(list, deal.tableau), list(deal.stock)]
    places = [(pile, depth) for pile, down in enumerate(referee.down) for depth in range(len(down))]
    places += [(-1, place) for place in sorted(referee.unseen)]
    cards = rng.sample([piles[pile][depth] for pile, depth in places], len(places))
    for (pile, depth), card in zip(places, cards, strict=True):
        piles[pile][depth] = card
    return ks.Deal(tuple(map(tuple, piles[:-1])), tuple(piles[-1]))


ODD_RULES = [
    "draw3 --no-take-backs --sight top",
    "vegas3 --no-take-backs --sight top",
    "draw3 --draw 2 --passes 2",
    "draw3 --draw 5",
    "draw3 --draw 24",
    "draw3 --score-floor --free-recycles 2 --recycle-penalty 35",
    "draw3 --foundation-points 3 --waste-points 0 --turn-points 7 --take-back-penalty 90",
    "draw1 --move-cap 110",
    "double --draw 1 --no-take-backs",
    "double --passes 2 --sight top",
    "jokers --draw 1",
    "jokers --passes 3 --no-take-backs",
]
WITH_HOUSE_RULES = [
    "draw3 --spaces any",
    "draw1 --runs whole --scoring windows",
    "vegas3 --spaces any --runs whole --sight top",
    "double --spaces any --scoring windows",
    "double --draw 1 --runs whole --no-take-backs",
    "jokers --spaces any --draw 1",
    "jokers --runs whole --spaces any --passes 2",
]
VARIATIONS = [
    "classic:order=uncover+take_back+waste_to_foundation+column_to_foundation+jokers+move_run",
    "greedy:patience=0",
    "expert:goal=score",
    "expert:memory=false",
    "expert:memory=6",
    "expert:leave_low_cards=true,empty_without_king=true,recycle_first=true,rush_middle_cards=true",
]


REPORT_DEALS = 2000


def mostly_slow(cases):
    """Every fifth case is in the quick tests."""
    return [
        pytest.param(case, marks=[pytest.mark.slow] * bool(i % 5)) for i, case in enumerate(cases)
    ]


def promise(move):
    """An order that finds wins soon, and so spares most of the search."""
    return move.endswith("F"), ":W" in move, ":" not in move


def most_cards(tableau, stock, rules, limit=math.inf):
    """The most cards that any line puts up, with no pruning; None past `limit` positions."""
    waiting, seen, most = [Referee(tableau, stock, House.like(rules))], set(), 0
    while waiting:
        game = waiting.pop()
        most = max(most, game.cards)
        if game.won:
            break
        if len(seen) > limit:
            return None
        for move in sorted(game.legal_moves(), key=promise):
            child = game.copy()
            child.play(move)
            columns = tuple(sorted(zip(map(tuple, child.down), map(tuple, child.up), strict=True)))
            key = columns, tuple(child.stock), tuple(child.waste), rules.passes and child.recycles
            if key not in seen:
                seen.add(key)
                waiting.append(child)
    return most
