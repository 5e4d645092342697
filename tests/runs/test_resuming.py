"""Resuming, extending and keeping runs apart."""

import errno
import json
import os
import shutil
from pathlib import Path

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.atomic import locked
from klondike_stats.runs.games import GamesJob
from tests.helpers import DATA, program, quick, snapshot, stored


def simulate(deals, policy="random", rules="draw3", **options):
    return ks.simulate(rules, policy, deals, **{"out": "out", "progress": False} | options)


def chunks():
    return sorted(Path("out/games").rglob("*.parquet"))


@pytest.fixture
def played(monkeypatch):
    """The deal numbers that are played from here on."""
    numbers, rows = [], GamesJob.rows

    def noting(job, start, stop, stopped):
        numbers.extend(range(start, stop))
        return rows(job, start, stop, stopped)

    monkeypatch.setattr(GamesJob, "rows", noting)
    return numbers


@pytest.mark.parametrize("policy", ["random", "greedy", "classic", "expert", quick("search")])
def test_rows_are_the_same_for_any_jobs_and_chunk_size(policy):
    expected = simulate(500, policy, out=None, jobs=1, chunk_size=500)
    for jobs, size in ((1, 7), (2, 64), (3, None)):
        assert simulate(500, policy, out=f"out{jobs}", jobs=jobs, chunk_size=size).equals(expected)


def test_only_new_deals_are_played(played):
    simulate(250, chunk_size=100)
    assert sorted(played) == list(range(250))
    assert simulate(120).height == 120
    extended = simulate(430, chunk_size=100)
    assert sorted(played) == list(range(430))
    assert stored("out").equals(extended)
    assert extended.equals(simulate(430, out=None))


def test_a_smaller_count_reports_on_just_that_many(cli):
    simulate(500)
    (row,) = cli("simulate --policy random --deals 123 --out out --json").rows
    assert (row["deals"], row["wins"]) == (123, simulate(123, out=None)["won"].sum())
    assert stored("out").height == 500


def test_any_change_makes_a_run_of_its_own():
    simulate(50)
    simulate(50, seed=1)
    simulate(50, policy_seed=1)
    simulate(50, rules="draw3 --recycle-penalty 10")
    simulate(50, "greedy")
    simulate(50, "greedy:patience=3")
    simulate(50, "greedy:patience=50")  # the default
    assert ks.summarize(ks.load("out"))["deals"].to_list() == [50] * 6


def test_stored_numbers_cannot_wrap():
    simulate(2000)
    games = stored("out")
    assert {kind for kind in games.dtypes if kind.is_numeric()} == {pl.Int64, pl.Float64}
    assert (games["cards"] * 5 - 52 == games["vegas"]).all()


def test_only_a_complete_prefix_is_read():
    simulate(500, chunk_size=100)
    manifest = json.loads(Path("out/manifest.json").read_text("utf-8"))
    del next(iter(manifest["runs"].values()))["chunks"][2]  # as if it had not finished yet
    Path("out/manifest.json").write_text(json.dumps(manifest))
    chunks()[2].unlink()
    with pytest.warns(ks.KlondikeWarning, match="only its first 200 of 500"):
        assert ks.load("out").collect()["deal"].to_list() == list(range(200))


@pytest.mark.parametrize("harm", ["truncated", "missing", "altered"])
def test_a_damaged_chunk_is_named_and_played_again(cli, played, harm):
    whole = simulate(500, chunk_size=100)
    victim = chunks()[3]
    data = victim.read_bytes()
    victim.write_bytes(data[:200] if harm == "truncated" else data[:300] + b"!" + data[301:])
    if harm == "missing":
        victim.unlink()
    ending = cli("report out")
    assert (ending.code, str(victim) in ending.err) == (1, True)
    assert not Path("out/report").exists()
    played.clear()
    remedy = cli(ending.err.partition("run: klondike-stats ")[2])
    assert (remedy.code, str(victim) in remedy.err) == (0, True)
    assert sorted(played) == list(range(300, 400))
    assert stored("out").equals(whole)


def test_a_lost_manifest_is_noticed_and_no_file_is_lost(cli):
    whole, other = simulate(300, chunk_size=100), simulate(10, "classic")
    Path("out/manifest.json").unlink()
    assert "manifest.json is missing" in cli("report out").err
    with pytest.warns(ks.KlondikeWarning, match="cannot be checked"):
        assert simulate(300).equals(whole)
    assert stored("out").equals(whole)
    assert stored("out/unverified/*").height == whole.height + other.height


def test_a_chunk_that_a_crash_left_unlisted_is_played_again(played):
    whole = simulate(300, chunk_size=100)
    manifest = json.loads(Path("out/manifest.json").read_text("utf-8"))
    next(iter(manifest["runs"].values()))["chunks"].pop()
    Path("out/manifest.json").write_text(json.dumps(manifest))
    pl.read_parquet(chunks()[2]).with_columns(won=True).write_parquet(chunks()[2])
    with pytest.warns(ks.KlondikeWarning, match="only its first 200 of 300") as warned:
        assert ks.load("out").collect().equals(whole[:200])
    assert str(warned[0].message).endswith("--policy random --deals 300 --out out")
    played.clear()
    assert simulate(300).equals(whole)
    assert sorted(played) == list(range(200, 300))


@pytest.mark.parametrize(
    "change",
    [
        {"spec": {}},
        {"kind": "solved"},
        {"deals": -1},
        {"rules": {"draw": 1}},
        {"chunks": [[0, 9, 1], [5, 20, 1]]},
    ],
)
def test_an_altered_manifest_is_refused(cli, change):
    simulate(20)
    manifest = json.loads(Path("out/manifest.json").read_text("utf-8"))
    next(iter(manifest["runs"].values())).update(change)
    Path("out/manifest.json").write_text(json.dumps(manifest))
    for command in ("report out", "simulate --deals 5 --out out"):
        ending = cli(command)
        assert (ending.code, "manifest.json is damaged" in ending.err) == (2, True)


def test_stored_games_are_never_rewritten(monkeypatch, played):
    policy, rows = "classic:order=take_back+column_to_foundation", GamesJob.rows
    with monkeypatch.context() as then, pytest.warns(ks.KlondikeWarning, match="at the cap"):
        circled = {"end": pl.lit("cap"), "moves": pl.lit(5000, pl.Int64)}
        then.setattr(GamesJob, "rows", lambda *arguments: rows(*arguments).with_columns(**circled))
        before = simulate(20, policy)
    with pytest.warns(ks.KlondikeWarning, match="20 of 30 games .* at the cap"):
        assert simulate(30, policy).head(20).equals(before)
    assert sorted(played) == list(range(30))


def test_a_reader_that_blocks_a_rename_is_waited_for(monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 3, Path.replace

    def as_on_windows(path, target):
        if target.name == "manifest.json" and refusals:
            raise refusals.pop()
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert simulate(20).equals(ks.load("out").collect())
    assert not refusals


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
@pytest.mark.skipif(os.name == "nt", reason="Windows has no flock")
def test_a_file_system_without_locks_works_and_is_warned_of(cli, monkeypatch, code):
    def refuse(*arguments):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", refuse)
    ending = cli("simulate --deals 5")
    assert (ending.code, "has no locks" in ending.err) == (0, True)


def test_a_second_command_is_refused_while_the_first_holds_the_folder():
    with locked(Path("out")):
        ending = program("simulate", "--deals", 10, "--out", "out")
    assert (ending.returncode, "Another klondike-stats command" in ending.stderr) == (2, True)
    assert not chunks()


@pytest.mark.parametrize("command", ["simulate --deals 5 --out", "study --deals 5 --out", "report"])
@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ('{"program": "klondike-stats", "format": 3}', "Upgrade klondike-stats"),
        ('{"name": "my web app"}', "not a klondike-stats manifest"),
    ],
)
def test_a_newer_or_foreign_folder_is_refused_untouched(cli, command, manifest, message):
    Path("out").mkdir()
    Path("out/manifest.json").write_text(manifest)
    ending = cli(command, "out")
    assert (ending.code, message in ending.err) == (2, True)
    assert snapshot("out") == {"manifest.json": manifest.encode()}


@pytest.mark.slow
def test_other_peoples_files_are_left_alone(cli):
    simulate(100)
    theirs = [Path("out/notes.txt"), chunks()[0].with_name("notes.txt"), Path("out/report/a.svg")]
    theirs.append(Path("out/report/win_rates.svg"))
    Path("out/report").mkdir()
    for path in theirs:
        path.write_text("mine")
    simulate(200)
    assert "win_rates.svg was not written by" in cli("report out --chart win_rates").err
    assert cli("report out --chart cards_distribution").code == 0
    assert cli("report out --chart vegas_value").code == 0
    assert {path.read_text("utf-8") for path in theirs} == {"mine"}


def test_precision_fixes_the_count_from_a_pilot_on_other_deals(cli, played):
    (row,) = cli("simulate --precision 0.5% --json").rows
    low, high = row["win_rate_ci"]
    assert 0.004 < (high - low) / 2 <= 0.005
    assert sorted(number for number in played if number < 2**62) == list(range(row["deals"]))
    assert played[0] >= 2**62
    assert stored("klondike-results").height == row["deals"]


@pytest.mark.slow
def test_a_folder_of_format_1_opens_whole(cli):
    shutil.copytree(DATA / "format_1", "out")
    expected = json.loads((DATA / "format_1.json").read_text("utf-8"))
    summary = ks.summarize(ks.load("out"))
    assert summary.select("rules", "policy", "deals", "wins").rows(named=True) == expected["games"]
    assert ks.load("out", "solved").collect()["verdict"].to_list() == expected["verdicts"]
    assert cli("report out --chart win_rates").code == 0
    assert cli("simulate --rules vegas3 --policy classic --deals 400 --out out").code == 0
    assert ks.summarize(ks.load("out")).height == summary.height
