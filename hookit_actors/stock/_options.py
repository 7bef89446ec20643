"""Checking a stock actor's `with`."""

from collections.abc import Callable, Mapping
from typing import Any

Rule = tuple[Callable[[Any], bool], str]


def whole_number(least: int) -> Rule:
    return (
        lambda value: type(value) in (int, float) and value >= least and value % 1 == 0,
        f"a whole number, {least} or more",
    )


def help_for(rules: Mapping[str, Rule]) -> Mapping[str, str]:
    return {key: wanted for key, (_, wanted) in rules.items()}


def check(options: Mapping[str, Any], rules: Mapping[str, Rule], required: tuple[str, ...] = ()) -> None:
    problems = [f'"{key}" is missing' for key in required if key not in options]
    for key, value in options.items():
        if key not in rules:
            problems.append(f'"{key}" is not an option (there are {", ".join(rules)})')
        elif not rules[key][0](value):
            problems.append(f'"{key}" must be {rules[key][1]}')
    if problems:
        raise ValueError("; ".join(problems))
