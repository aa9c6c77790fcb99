"""Reads a policy from text, as on the command line. The text is parsed, never evaluated."""

import ast
import inspect
import re
from collections.abc import Callable
from typing import Any

from opselect import credit, policies
from opselect.core.arguments import closest
from opselect.core.policy import Policy

__all__ = ["closest", "parse_policy"]

ABBREVIATIONS = {"ap": "AdaptivePursuit", "pm": "ProbabilityMatching", "ucb": "UCB1"}


def parse_policy(text: str) -> Policy:
    """The policy that `text` describes: a name, `name:key=value,...`, or a policy's `repr`.

    Letter case, hyphens and underscores in a name do not matter.

    Examples:
        >>> parse_policy("adaptive-pursuit:alpha=0.3") == parse_policy("AP(alpha=0.3)")
        True
    """
    match = re.fullmatch(r"\s*([\w.-]+)\s*(?::(.*)|\((.*)\))?\s*", text, re.DOTALL)
    try:
        if match is None:
            raise SyntaxError
        call = ast.parse(f"policy({match[2] or match[3] or ''})", mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            raise SyntaxError
        policy: Policy = _build(_find(match[1], "policy"), call)
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(
            f"cannot read the policy {text!r}: write it like auto or ap:alpha=0.3,beta=0.2"
        ) from None
    except (TypeError, OverflowError) as error:
        raise ValueError(f"cannot build the policy {text!r}: {error}") from None
    return policy


def _fold(name: str) -> str:
    return re.sub(r"[-_.]", "", name).lower()


def _find(name: str, kind: str) -> Callable[..., Any]:
    package = policies if kind == "policy" else credit
    known = {_fold(public): public for public in package.__all__}
    if package is policies:
        known |= ABBREVIATIONS
    if _fold(name) not in known:
        raise ValueError(
            f"no {kind} is called {name!r}; did you mean {known[closest(_fold(name), known)]!r}?"
        )
    maker: Callable[..., Any] = getattr(package, known[_fold(name)])
    return maker


def _build(maker: Callable[..., Any], call: ast.Call) -> Any:
    parameters = inspect.signature(maker).parameters
    keywords = {}
    for keyword in call.keywords:
        if keyword.arg is None or keyword.arg in keywords:
            raise SyntaxError
        if keyword.arg not in parameters:
            hint = (
                f"did you mean {closest(keyword.arg, parameters)!r}?" if parameters else "omit it"
            )
            raise ValueError(f"{maker.__name__} has no parameter {keyword.arg!r}; {hint}")
        bare_credit = keyword.arg == "credit" and isinstance(keyword.value, ast.Name)
        node = ast.Call(keyword.value, [], []) if bare_credit else keyword.value
        keywords[keyword.arg] = _value(node)
    return maker(*map(_value, call.args), **keywords)


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return _build(_find(node.func.id, "credit"), node)
    if isinstance(node, ast.Name):
        return {"true": True, "false": False, "none": None}.get(node.id.lower(), node.id)
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise SyntaxError from None
