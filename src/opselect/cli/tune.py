"""`opselect tune`: a full factorial design over a policy's parameters."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

import click

from opselect import Policy
from opselect.cli.studies import conduct, study_options
from opselect.storage.specs import parse_policy
from opselect.support.options import split_values

_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*"


@click.command(short_help="Find a policy's best parameters for a search.")
@click.option("--policy", "-p", "spec", metavar="SPEC", required=True, help="The policy to tune.")
@click.option(
    "--grid",
    "-g",
    "axes",
    metavar="NAME=VALUES",
    multiple=True,
    required=True,
    help="alpha=0.1,0.5,0.9 or alpha=0.1:1:0.1 (first:last:step); repeat for each parameter.",
)
@study_options()
def tune(spec: str, axes: tuple[str, ...], **options: Any) -> None:
    """Run every setting of a grid, say which parameters matter, and test the best on fresh seeds.

    \b
    opselect tune boolean -p ap -g alpha=0.1:0.9:0.2 -g p_min=0,0.02,0.1

    Targets are those of `opselect compare`.
    """
    from opselect import lab

    policy, grid = parse_policy(spec), {}
    for axis in axes:
        name, _, values = axis.partition("=")
        name = name.strip()
        if not values.strip() or name in grid:
            raise ValueError(f"--grid {axis}: give each parameter once, as alpha=0.1,0.5,0.9")
        grid[name] = _values(policy, name, values)
    conduct(partial(lab.tune, policy=policy, grid=grid), options)


@dataclass(frozen=True)
class Steps:
    """A range in exact decimals, whose size is known before its values are made."""

    first: Decimal
    step: Decimal
    count: int

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[float]:
        kind = int if self.first == int(self.first) and self.step == int(self.step) else float
        return (kind(self.first + place * self.step) for place in range(self.count))


def _values(policy: Policy, name: str, text: str) -> Steps | list[Any]:
    if ":" not in text:
        return [_value(policy, name, part) for part in split_values(text)]
    if match := re.fullmatch(":".join([_NUMBER] * 3), text):
        first, last, step = map(Decimal, match.groups())
        if step > 0 and last >= first:
            if (size := (last - first) / step + 1) > 10**18:
                raise ValueError(f"--grid {name} has {size:.3g} values: take a larger step")
            return Steps(first, step, int(size))
    raise ValueError(f"--grid {name}={text}: a range is first:last:step, rising, as in 0.1:1:0.1")


def _value(policy: Policy, name: str, text: str) -> Any:
    """A literal, or a word or a credit scheme as a spec would read it."""
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return getattr(parse_policy(f"{type(policy).__name__}({name}={text})"), name)
