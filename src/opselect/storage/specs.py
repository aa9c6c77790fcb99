"""Reads a policy from text, as on the command line. The text is parsed, never evaluated."""

import ast
import inspect
import re
from collections.abc import Callable
from typing import Any

from opselect import credit, policies
from opselect.core.policy import Policy
from opselect.support.text import closest

ABBREVIATIONS = {"ap": "AdaptivePursuit", "pm": "ProbabilityMatching", "ucb": "UCB1"}


def parse_policy(text: str) -> Policy:
    """The policy that `text` describes: a name, `name:key=value,...`, or a policy's `repr`.

    Letter case, hyphens and underscores do not matter in the name of a policy, a credit scheme or
    a parameter.

    Examples:
        >>> parse_policy("adaptive-pursuit:alpha=0.3") == parse_policy("AP(alpha=0.3)")
        True
    """
    match = re.fullmatch(r"\s*([\w.-]+)\s*(?::(.*)|\((.*)\))?\s*", text, re.DOTALL)
    try:
        if match is None:
            raise SyntaxError
        # A hyphen between letters would be read as a minus; quoted text stays as it is.
        arguments = re.sub(
            r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|(?<=[A-Za-z])-(?=[A-Za-z])""",
            lambda found: found[1] or "_",
            match[2] or match[3] or "",
        )
        call = ast.parse(f"policy({arguments})", mode="eval").body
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
    spelled = {_fold(name): name for name in parameters}
    keywords = {}
    for keyword in call.keywords:
        if keyword.arg is None:
            raise SyntaxError
        name = spelled.get(_fold(keyword.arg))
        if name is None:
            hint = (
                f"did you mean {closest(keyword.arg, parameters)!r}?" if parameters else "omit it"
            )
            raise ValueError(f"{maker.__name__} has no parameter {keyword.arg!r}; {hint}")
        if name in keywords:
            raise ValueError(f"{maker.__name__} is given {name} twice: give it once")
        bare_credit = name == "credit" and isinstance(keyword.value, ast.Name)
        if bare_credit and _value(keyword.value) is not None:
            keywords[name] = _value(ast.Call(keyword.value, [], []))
        else:
            keywords[name] = _value(keyword.value)
    values = [_value(node) for node in call.args]
    # As in fixed:0.2,0.8
    values = [values] if len(values) > len(parameters) == 1 else values
    called = maker.__name__
    if len(values) > len(parameters):
        raise ValueError(f"{called} takes {', '.join(parameters) or 'nothing'}: give fewer values")
    for position, (name, parameter) in enumerate(parameters.items()):
        if position < len(values) and name in keywords:
            raise ValueError(f"{called} is given {name} twice: give it once")
        if (
            position >= len(values)
            and name not in keywords
            and parameter.default is parameter.empty
        ):
            raise ValueError(f"{called} needs {name}: write it like {called.lower()}:0.2,0.8")
    return maker(*values, **keywords)


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return _build(_find(node.func.id, "credit"), node)
    if isinstance(node, ast.Name):
        return {"true": True, "false": False, "none": None}.get(node.id.lower(), node.id)
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise SyntaxError from None
