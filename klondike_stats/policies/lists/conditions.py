"""Checking the conditions that users write, word by word. They are never executed."""

import ast
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from klondike_stats.errors import InputError, shorten, unknown
from klondike_stats.policies.lists.facts import FACTS

NUMBERS = {"false": 0, "true": 1, "ace": 1, "jack": 11, "queen": 12, "king": 13}
LONGEST, DEEPEST, LARGEST = 400, 40, 1_000_000

_JOINS = ("and", "or", "not", "in")
_TOKEN = re.compile(r"\w+(?:\.\d+)?|[<>=!]=|[-+<>()]|&&|\|\||\S")
_CORRECTIONS = {"=": "==", "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not"}
_CORRECTIONS |= {"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "–": "-", "is": "==", "[": "("}
_SIGNS = ("+", "-", "*", "%", "<", "<=", ">", ">=", "==", "!=", "(", ")", ",")


class Vocabulary(NamedTuple):
    """What a condition may ask about, and the words that its errors need."""

    facts: Collection[str]
    subject: str  # a fact that is a number
    example: str
    remedy: str


MOVES = Vocabulary(
    FACTS, "rank", "turns_card", "`klondike-stats policies --facts` lists the facts."
)


def checked_condition(
    text: object, parameters: Mapping[str, int], is_sum: bool = False, words: Vocabulary = MOVES
) -> str:
    """Return a condition, or a sum, in its standard spelling, or raise `InputError`."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(
            f'{shorten(text)} is no condition. Write one in quotes, as "{words.example}".'
        )
    if len(text) > LONGEST:
        raise InputError(f"it is longer than {LONGEST} characters. Shorten or split it.")
    tokens = [_checked_word(word, parameters, words) for word in _TOKEN.findall(text.lower())]
    try:
        tree = parsed(spelled := " ".join(tokens))
    except (SyntaxError, MemoryError, RecursionError):
        raise _syntax_error(text) from None
    _check_shape(tree, text, is_sum)
    if not is_sum:
        _check_is_boolean(tree, parameters, words.facts, words.subject)
    return ast.unparse(ast.parse(spelled))


@lru_cache(1024)
def parsed(condition: str) -> ast.expr:
    """Return a condition's tree, with `rank in (5, 6)` spelled out as `rank == 5 or rank == 6`."""
    tree: ast.Expression = _WithoutIn().visit(ast.parse(condition, mode="eval"))
    return tree.body


class _WithoutIn(ast.NodeTransformer):
    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if not any(isinstance(sign, ast.In | ast.NotIn) for sign in node.ops):
            return node
        listed, *others = node.comparators
        values = listed.elts if isinstance(listed, ast.Tuple) else [listed]
        if others or not values or not isinstance(listed, ast.Tuple | ast.Constant | ast.Name):
            raise InputError("`in` takes values in brackets, as in `in (5, 6, 7)`. List each.")
        any_of = ast.BoolOp(ast.Or(), [ast.Compare(node.left, [ast.Eq()], [v]) for v in values])
        return any_of if isinstance(node.ops[0], ast.In) else ast.UnaryOp(ast.Not(), any_of)


def _checked_word(word: str, parameters: Collection[str], words: Vocabulary) -> str:
    if word in _CORRECTIONS:
        raise InputError(f"{shorten(word)} cannot be used. Write '{_CORRECTIONS[word]}'.")
    if word.isascii() and word.isdecimal() and int(word) <= LARGEST:
        return str(int(word))
    if word[0].isdigit():
        raise InputError(f"{shorten(word)} cannot be used. Give a whole number to {LARGEST:,}.")
    if word in (*_SIGNS, *_JOINS, *words.facts, *NUMBERS, *parameters):
        return word
    if not word.isidentifier():
        raise InputError(f"{shorten(word)} cannot be used. The signs are: {' '.join(_SIGNS)}")
    error = unknown("word", word, (*words.facts, *parameters, *NUMBERS, *_JOINS))
    raise InputError(f"{str(error).partition('Choose from')[0]}{words.remedy}")


def _check_shape(node: ast.expr, text: str, is_sum: bool, depth: int = 0) -> None:
    """Refuse nesting that is too deep, and a yes or no where a number belongs."""
    if depth > DEEPEST:
        raise InputError(f"{shorten(text)} is nested more than {DEEPEST} deep. Write it flatter.")
    match node:
        case ast.Name() | ast.Constant():
            return
        case ast.BinOp() | ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            within_sum = True
        case ast.BoolOp() | ast.UnaryOp() | ast.Compare():
            if is_sum:
                raise InputError(
                    f"{shorten(ast.unparse(node))} stands where a number should. Only facts, "
                    "parameters and numbers can be added, compared or ranked by."
                )
            within_sum = isinstance(node, ast.Compare)
        case ast.Tuple(elts=[_, *_]):
            raise InputError("',' cannot be used but after `in`, as in `in (5, 6)`. Write 'and'.")
        case _:
            raise _syntax_error(text)
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            _check_shape(child, text, within_sum, depth + 1)


def _check_is_boolean(
    node: ast.expr, parameters: Mapping[str, int], facts: Collection[str], subject: str
) -> None:
    """Refuse a number where a yes or no belongs, as in `rank == queen or king`."""
    match node:
        case ast.BoolOp(values=parts):
            compared = (part.left for part in parts if isinstance(part, ast.Compare))
            asked = (ast.unparse(left) for left in compared if _mentions_a_fact(left, facts))
            subject = next(asked, subject)
            for part in parts:
                _check_is_boolean(part, parameters, facts, subject)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            _check_is_boolean(operand, parameters, facts, subject)
        case ast.Name(id=name) if name in ("true", "false") or parameters.get(name) in (0, 1):
            return  # a switch
        case _ if not isinstance(node, ast.Compare) and not _mentions_a_fact(node, facts):
            number = ast.unparse(node)
            raise InputError(
                f"{shorten(number)} is a number, so on its own it asks nothing. Compare something "
                f"with it, as in `{subject} == {number}`."
            )


def _mentions_a_fact(node: ast.expr, facts: Collection[str]) -> bool:
    return any(isinstance(each, ast.Name) and each.id in facts for each in ast.walk(node))


def _syntax_error(text: str) -> InputError:
    return InputError(
        f"{shorten(text)} cannot be read. Join its parts with `and` or `or`, give each sign a "
        "word on both sides, and close every bracket."
    )
