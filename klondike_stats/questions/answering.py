"""Answering a question from samples, for commands, functions and studies alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

import numpy as np
import polars as pl

from klondike_stats.errors import warn
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.game.rules import Rules, goal_of
from klondike_stats.questions.answer import NAMING, Answer, table_of
from klondike_stats.questions.brackets import bracket_of, gain_of
from klondike_stats.questions.differences import differences, judged
from klondike_stats.questions.facts import GROUPINGS, REACHED, WINNABLE, reads_verdicts
from klondike_stats.questions.kinds import UNDECIDED, Kind, Sieve, kinds_in
from klondike_stats.questions.measures import MEASURES, Tally, figures_of, grouped
from klondike_stats.questions.published import CREDIT, on_winnable_deals, winnable_share
from klondike_stats.questions.question import Case, Question
from klondike_stats.questions.summary import figures_of_kind
from klondike_stats.questions.tables import TABLES, Inputs
from klondike_stats.runs.samples import Sample, Samples
from klondike_stats.runs.spec import Player
from klondike_stats.runs.verdicts import Mask, Verdicts, bare_game
from klondike_stats.stats.intervals import Estimate, Row, spanning, wilson

# The solver's figures under the names of a player's, for tables that have both.
_AS_A_PLAYER = {"win_rate": "share", "vegas_ev": "ceiling"}


@dataclass
class Answerer:
    """The samples and verdicts that questions are answered from, and the levels asked for."""

    samples: Samples
    verdicts: Verdicts = field(default_factory=lambda: Verdicts(None))
    confidence: float = 0.95
    bankroll: float = 500.0
    risk: float = 0.05
    # Plays a sample's games again, and yields the given facts of a moment; see `Sieve`.
    replay: Callable[[Sample, str, Sequence[str]], Iterator[pl.DataFrame]] = lambda *_: iter(())
    _tallies: dict[tuple[str, int], Tally] = field(default_factory=dict)
    _answers: dict[str, Answer] = field(default_factory=dict)

    def answer(self, question: Question) -> Answer:
        """Return a row for each case and group of deals. Raise `NoDealsError` if there is none."""
        if (key := repr(question)) not in self._answers:
            self._answers[key] = self._answer(question)
        return self._answers[key]

    def _answer(self, question: Question) -> Answer:
        if question.best:
            question = replace(question, cases=self._best_cases(question))
        rows, empty = list[Row](), list[Sieve]()
        for case, sieve in self._sieves(question):
            naming = question.naming(case, self.samples)
            rows += (found := [naming | row for row in self._rows(question, case, sieve)])
            if not found and sieve.sorts_deals:
                empty.append(sieve)
        if empty and not rows:
            raise empty[0].keeps_nothing()
        for sieve in empty:
            warn(f"A row of {sieve.rule_sets[0]} is left out. {sieve.keeps_nothing()}")
        for naming, sieve in self._ceilings(question):
            if question.published:
                share = winnable_share(sieve.rule_sets[0], self.confidence)
                rows.append(naming | share.named("win_rate"))
            else:
                rows += [naming | row for row in self._ceiling_rows(sieve)]
        table = table_of(_in_order(question, judged(rows, self.confidence)))
        return Answer(table, question.axes, question.measures, self.confidence, self.players)

    def outline(self, question: Question) -> Answer:
        """Return the rows that the answer can have, with no figures. It needs no games."""
        if question.best:  # any one player stands in for a rule set's best
            one_each = {self.samples[case.run].rules: case for case in question.cases}
            question = replace(question, cases=list(one_each.values()))
        sieves = [(question.naming(c, self.samples), sieve) for c, sieve in self._sieves(question)]
        rows = [
            naming | values
            for naming, sieve in (*sieves, *self._ceilings(question))
            for values in sieve.groups()
        ]
        if special := TABLES.get(question.table):
            rows = [
                row | {special.axis: value}
                for row in rows
                for value in special.values(Rules.parse(row["rules"]))
            ]
        table = table_of(_in_order(question, rows))
        return Answer(table, question.axes, question.measures, self.confidence, self.players)

    def games(self, question: Question) -> pl.DataFrame:
        """Return the kept games themselves. `winnable` is null where the solver left it open."""
        if not question.sorts_deals:
            return pl.concat(self.samples[case.run].rows().collect() for case in question.cases)
        sieves = list(self._sieves(question))
        rows = pl.concat(
            block for case, sieve in sieves for block in sieve.sifted(self.samples[case.run].rows)
        )
        if rows.is_empty():
            raise sieves[0][1].keeps_nothing()
        if WINNABLE in question.axes:
            rows = rows.with_columns(pl.when(~pl.col(UNDECIDED)).then(WINNABLE))
            return rows.unique(["run", "deal"], maintain_order=True)
        return rows

    def check(self, question: Question) -> None:
        """Refuse, before any game is played, a question whose conditions keep no deal."""
        sieves = dict.fromkeys(sieve for _, sieve in self._sieves(question))
        if not any(sieve.can_keep_a_deal() for sieve in sieves):
            raise next(iter(sieves)).keeps_nothing()

    def wanted_verdicts(self, question: Question) -> Iterator[tuple[Rules, int, Mask]]:
        """Yield the rules, the seed and the deals for which the answer needs the solver."""
        if question.published:
            return
        for sieve in dict.fromkeys(sieve for _, sieve in self._sieves(question)):
            yield from sieve.wanted_verdicts()
        for _, sieve in self._ceilings(question):
            wanted = np.zeros(sieve.deals, bool)
            for block in sieve.kept():
                wanted[block["deal"].to_numpy()] = True
            yield sieve.rule_sets[0], sieve.seed, wanted

    def tally(self, sample: Sample) -> Tally:
        if (key := (sample.spec.id, sample.deals)) not in self._tallies:
            self._tallies[key] = Tally(sample.rules, grouped(sample.rows()))
        return self._tallies[key]

    def tallies(self, question: Question) -> Iterator[list[Tally]]:
        """Yield the games of each row, once for each way in which its undecided deals can fall."""
        for case, sieve in self._sieves(question):
            sample = self._sides(case)[0]
            for _, kind in _kinds(sample, sieve):
                yield [Tally(sample.rules, pl.concat(way)) for way in kind.ways()]

    @property
    def players(self) -> dict[str, Player]:
        return {sample.player.label: sample.player for sample in self.samples.values()}

    def _sides(self, case: Case) -> list[Sample]:
        """Return a case's sample, and that which it is set against, on their common deals."""
        sides = [self.samples[run].first(case.deals) for run in (case.run, case.against) if run]
        return [side.first(min(each.deals for each in sides)) for side in sides]

    def _sieves(self, question: Question) -> Iterator[tuple[Case, Sieve]]:
        """Yield each case with its sieve. Cases in a row share one if they keep the same deals."""
        sieve_of = lru_cache(4)(partial(Sieve, verdicts=self.verdicts))
        every_game = dict.fromkeys(bare_game(self.samples[c.run].rules) for c in question.cases)
        for case in question.cases:
            where = case.where
            if question.published and where:  # which is worked out from the rate on all deals
                case, where = replace(case, deals=None), ""
            first, *_ = sides = self._sides(case)
            games = dict.fromkeys(bare_game(side.rules) for side in sides)
            rule_sets = tuple(every_game if question.same_deals else games)
            sieve = sieve_of(rule_sets, first.spec.seed, first.deals, where, case.groups)
            if case.when:
                sieve = replace(sieve, moments=partial(self.replay, first, case.when))
            yield case, sieve

    def _best_cases(self, question: Question) -> list[Case]:
        """Return each rule set's case that does best in the goal of those rules."""

        def merit(case: Case) -> float:
            tally = self.tally(self._sides(case)[0])
            return float(figures_of(tally, self.confidence)[goal_of(tally.rules).measure])

        best = {self.samples[case.run].rules: case for case in sorted(question.cases, key=merit)}
        return [case for case in question.cases if case in best.values()]

    def _rows(self, question: Question, case: Case, sieve: Sieve) -> list[Row]:
        sample, rival = (*self._sides(case), None)[:2]
        assert sample
        if special := TABLES.get(question.table):
            given = Inputs(
                self.tally(sample), sample, rival, self.confidence, self.bankroll, self.risk
            )
            return [{"deals": sample.deals} | row for row in special.rows(given)]
        if sample.spec.is_solver:
            return [self._solver_row(sample, rival, question.measures)]
        if question.published and case.where:
            on_all = figures_of(self.tally(sample), self.confidence)
            return [on_winnable_deals(on_all, sample.rules, self.confidence)]
        if not rival:
            return list(self._own_rows(question, sample, sieve))
        kinds = sieve if sieve.sorts_deals else None
        pairs = list(differences(sample, rival, self.confidence, case.goal, kinds))
        if not MEASURES.keys() & question.measures:
            return pairs
        own = self._own_rows(question, sample, sieve)
        return [row | pair for row, pair in zip(own, pairs, strict=True)]

    def _own_rows(self, question: Question, sample: Sample, sieve: Sieve) -> Iterator[Row]:
        if not sieve.sorts_deals:
            row = figures_of(self.tally(sample), self.confidence, question.measures)
            whole = Estimate(1.0, 1.0, 1.0).named("share") | {
                "all_deals": sample.deals,
                UNDECIDED: 0,
            }
            yield row | whole if question.sorts_deals else row
            return
        for values, kind in _kinds(sample, sieve):
            row = values | figures_of_kind(kind, sample.rules, self.confidence, question.measures)
            yield row | kind.share_of(sample.deals, self.confidence) | {UNDECIDED: kind.undecided}

    def _solver_row(self, sample: Sample, rival: Sample | None, measures: Sequence[str]) -> Row:
        row = bracket_of(sample, self.confidence)
        for name in _AS_A_PLAYER.keys() & measures:
            row |= {name + end: row.get(_AS_A_PLAYER[name] + end) for end in ("", "_upper", "_ci")}
        return row | gain_of(sample, rival, self.confidence) if rival else row

    def _ceilings(self, question: Question) -> list[tuple[Row, Sieve]]:
        """Return the names and the sieve of each ceiling, which the players of one game share."""
        if not question.ceiling:
            return []
        cases = [replace(case, deals=question.ceiling) for case in question.cases]
        found: dict[str, tuple[Row, Sieve]] = {}
        for case, sieve in self._sieves(replace(question, cases=cases)):
            naming = question.naming(case, self.samples) | {"run": None, "policy": "solver"}
            naming |= CREDIT if question.published else {}
            if not reads_verdicts(case.where, case.by):
                found.setdefault(str(naming), (naming, sieve))
        return list(found.values())

    def _ceiling_rows(self, sieve: Sieve) -> Iterator[Row]:
        """Yield each kind's share that can be won, as the win rate of a player who knows all."""
        won, lost = self.verdicts.of(sieve.rule_sets[0], sieve.seed, sieve.deals)
        verdicts = pl.DataFrame({"won": won, "lost": lost, "deal": np.arange(sieve.deals)})
        blocks = sieve.sifted(lambda start, stop: verdicts[start:stop].lazy())
        for values, kind in kinds_in(blocks, sieve.by, len):
            least, most = int(kind.sums["won"]), kind.deals - int(kind.sums["lost"])
            rates = [wilson(wins, kind.deals, self.confidence) for wins in {least, most}]
            row = values | {"deals": kind.deals, "wins": least, UNDECIDED: most - least}
            row |= spanning([rate.named("win_rate") for rate in rates])
            yield row | kind.share_of(sieve.deals, self.confidence) if sieve.sorts_deals else row


def _kinds(sample: Sample, sieve: Sieve) -> list[tuple[Row, Kind[pl.DataFrame]]]:
    """Return a sample's games in groups. Those that ended before their moment come last."""
    blocks = sieve.sifted(lambda start, stop: sample.rows(start, stop).drop(NAMING))
    kinds = kinds_in(blocks, sieve.by, grouped)
    return sorted(kinds, key=lambda kind: kind[0].get(REACHED) is False)


def _in_order(question: Question, rows: list[Row]) -> list[Row]:
    """Return the rows as they are shown, with each cited one after ours for the same rules."""
    if question.ranked:
        facts = [name for name in question.axes if name in GROUPINGS]
        rows.sort(key=lambda row: -row.get(question.measures[0], 0))
        rows.sort(key=lambda row: [(row[name] is None, row[name]) for name in facts])
    labels = [row["rules"] for row in rows]
    settings = [name for name in question.varies if name in SETTINGS]
    cited = [
        {name: getattr(Rules.parse(row["rules"]), name) for name in settings}
        | row
        | {"cited": True}
        for row in question.cited
        if row["rules"] in labels
    ]
    if any(row.get("cited") for row in rows + cited):
        rows = sorted(rows + cited, key=lambda row: labels.index(row["rules"]))
    return rows
