"""Reads a policy from text, as on the command line. The text is parsed, never evaluated."""

import ast
import inspect
import re
from collections.abc import Callable
from typing import Any

from opselect import credit, policies
from opselect.core.policy import Policy
from opselect.support.options import fold, read_options, split_values
from opselect.support.text import closest

ABBREVIATIONS = {"ap": "AdaptivePursuit", "pm": "ProbabilityMatching", "ucb": "UCB1"}
_CALL = re.compile(r"\s*([A-Za-z][\w.-]*)\s*(?::(.*)|\((.*)\))?\s*", re.DOTALL)
_CONSTANTS = {"true": True, "false": False, "none": None}


def parse_policy(text: str) -> Policy:
    """The policy that `text` describes: a name, `name:key=value,...`, or a policy's `repr`.

    Letter case, hyphens and underscores do not matter in the name of a policy, a credit scheme or
    a parameter.

    Examples:
        >>> parse_policy("adaptive-pursuit:alpha=0.3") == parse_policy("AP(alpha=0.3)")
        True
    """
    try:
        policy: Policy = _build(text, "policy")
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(
            f"cannot read the policy {text!r}: write it like auto or ap:alpha=0.3,beta=0.2"
        ) from None
    except (TypeError, OverflowError) as error:
        raise ValueError(f"cannot build the policy {text!r}: {error}") from None
    return policy


def _find(name: str, kind: str) -> Callable[..., Any]:
    package = policies if kind == "policy" else credit
    known = {fold(public): public for public in package.__all__}
    if package is policies:
        known |= ABBREVIATIONS
    if fold(name) not in known:
        raise ValueError(
            f"no {kind} is called {name!r}; did you mean {known[closest(fold(name), known)]!r}?"
        )
    maker: Callable[..., Any] = getattr(package, known[fold(name)])
    return maker


def _build(text: str, kind: str) -> Any:
    """A policy or a credit scheme, from its name and options."""
    if not (call := _CALL.fullmatch(text)):
        raise SyntaxError
    maker = _find(call[1], kind)
    called, parameters = maker.__name__, inspect.signature(maker).parameters
    unnamed: list[str] = []
    options = read_options(_bracketed(call[2] or call[3] or ""), called, parameters, unnamed)
    keywords = {name: _value(value, name) for name, value in options.items()}
    values = [_value(value) for value in unnamed]
    # As in fixed:0.2,0.8
    values = [values] if len(values) > len(parameters) == 1 else values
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


def _bracketed(text: str) -> str:
    """Values that follow a named one belong to that name.

    >>> _bracketed("0.5,scores=1,3,5,decay=0.8")
    '0.5,scores=[1,3,5],decay=0.8'
    """
    options: list[tuple[str, list[str]]] = []
    for part in split_values(text):
        if named := re.fullmatch(r"([\w-]+\s*=)(.*)", part, re.DOTALL):
            options.append((named[1], [named[2]]))
        elif options and options[-1][0]:
            options[-1][1].append(part)
        else:
            options.append(("", [part]))
    return ",".join(name + (f"[{','.join(own)}]" if own[1:] else own[0]) for name, own in options)


def _value(text: str, parameter: str = "") -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if call := re.fullmatch(r"[A-Za-z_][\w-]*\s*(\([^()]*\))?", text):
        is_scheme = call[1] or parameter == "credit"
        return _build(text, "credit") if is_scheme else text.replace("-", "_")
    try:
        return ast.literal_eval(text)
    except ValueError:
        raise SyntaxError from None
