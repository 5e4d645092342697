"""Reading a study file: its runs go into a plan, and the rest becomes a layout and a study."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from klondike_stats.errors import InputError, check_known, located
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.limits import DEFAULT_DEALS, FACT_BUDGET, MAX_BUDGET, MAX_DEALS, whole_number
from klondike_stats.questions.question import Case
from klondike_stats.reports.report import Layout, Study, Topic
from klondike_stats.runs.plan import Plan
from klondike_stats.studies.blocks import PICK_KEYS, Block, BlockReader, Keys, question_cases
from klondike_stats.studies.topics import QUESTION_KEYS, check_pick, check_topic, pick, topic_of
from klondike_stats.textfiles import read_toml

BUILT_IN = Path(__file__).with_name("main.toml")
_USUAL_LIMITS = [*range(1, 11), "unlimited"]
_GAMES = ["rules", "policies", "parameters", "deals", *SETTINGS]
_BLOCK_KEYS = {
    "play": _GAMES,
    "solve": ["rules", "goal", "budget", "deals", *SETTINGS],
    "recycling": _GAMES,
    "contrast": ["name", "text", "a", "b", "goal", "where", "winnable_only", "by", *_GAMES],
    "tip": ["name", "follow", "break", "already", "rules", "policies", "deals"],
    "question": [*QUESTION_KEYS, *_GAMES],
}
_HEIRS = {"contrast", "tip", "question"}  # which take `rules` and `policies` from the top
_TOP_KEYS = ["deals", "seed", "budget", "rules", "policies", *_BLOCK_KEYS, *Layout.__annotations__]


def read_study(
    path: Path, plan: Plan, deals: int | None = None, seed: int | None = None
) -> tuple[Layout, Study]:
    """Read a study into the plan. `deals` replaces the study's count, and caps its blocks'."""
    cap = MAX_DEALS if deals is None else whole_number("deals", deals, 1, MAX_DEALS)
    content, study = read_toml(path), Study()
    with located(path):
        check_known("key", content, _TOP_KEYS)
        usual = whole_number("`deals`", content.get("deals", DEFAULT_DEALS), 1, MAX_DEALS)
        plan.budget = whole_number("`budget`", content.get("budget", FACT_BUDGET), 1, MAX_BUDGET)
        layout = Layout(**{key: content[key] for key in content.keys() & Layout.__annotations__})
        reader = BlockReader(plan, content.get("seed", 0) if seed is None else seed, path.parent)
        for place, kind, given in _blocks(content):
            with located(place):
                own = whole_number("`deals`", given.get("deals", deals or usual), 1, MAX_DEALS)
                _add_block(kind, given | {"deals": min(own, cap)}, reader, study)
    if not plan.orders:
        raise InputError(
            f'{path} names nothing to play. Add rules = ["draw3"] and policies = ["classic"].'
        )
    if isinstance(layout.style, str):
        layout = replace(layout, style=path.parent / layout.style)
    return layout, study


def _blocks(content: Keys) -> Iterator[tuple[str, str, Keys]]:
    """Yield each block's place, kind and keys. Questions come last, since they may pick runs."""
    top = {key: value for key, value in content.items() if key in ("rules", "policies")}
    if len(top) == 2 or (top and not content.keys() & _HEIRS):
        yield "At the top", "play", top
    for kind in _BLOCK_KEYS:
        blocks = content.get(kind, [])
        if not isinstance(blocks, list) or not all(isinstance(block, dict) for block in blocks):
            raise InputError(
                f"`{kind}` must be a block. Start it with [[{kind}]], in double brackets."
            )
        for number, block in enumerate(blocks, 1):
            inherited = top if kind in _HEIRS and "pick" not in block else {}
            usual = {"name": str(number)} if kind == "question" else {}
            yield f"[[{kind}]] number {number}", kind, usual | inherited | block


def _add_block(kind: str, given: Keys, reader: BlockReader, study: Study) -> None:
    for key in (given.keys() - _BLOCK_KEYS[kind]) & {*_TOP_KEYS}:
        raise InputError(f"`{key}` does not belong in this block. Move it above the first block.")
    block = Block.read(given, _BLOCK_KEYS[kind])
    if kind == "question":
        study.topics.append(_own_topic(given, block, reader, study))
        return
    if kind == "recycling":
        if any(rules.passes for rules in replace(block, settings={}).rule_sets()):
            raise InputError("It tries every limit on passes itself. Give rules that have none.")
        block = replace(block, settings={"passes": _USUAL_LIMITS} | block.settings)
    if kind == "solve":
        kind, cases = "play", reader.solves(block)
    elif kind == "contrast":
        cases = reader.contrasts(block)
    elif kind == "tip":
        cases = reader.tips(block, given.get("break"))
    else:
        cases = [*map(Case, reader.plays(block))]
    study.listed.setdefault(kind, []).extend(cases)


def _own_topic(given: Keys, block: Block, reader: BlockReader, study: Study) -> Topic:
    def runs_of(block: Block, case: Block) -> list[Case]:
        if block.pick is not None or case.pick is not None:
            check_pick(study, reader.plan.samples(), block, case)
            return pick(study, reader.plan.samples(), block, case)
        for key in given.keys() & {*PICK_KEYS}:
            raise InputError(f"`{key}` is for a question that has `pick`. Or use a [[contrast]].")
        return [*map(Case, reader.plays(block, case))]

    cases = question_cases(block, runs_of)
    topic = topic_of(given, cases, samples := reader.plan.samples())
    if any(topic.name == other.name for other in study.topics):
        raise InputError(f"Two questions are named {topic.name}. Give each its own name.")
    check_topic(topic, samples)
    return topic
