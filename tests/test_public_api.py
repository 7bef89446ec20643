"""What the manual shows is a promise. `public_api.txt` may gain lines and optional arguments, and lose nothing.

To write it anew: python -m tests.test_public_api > tests/public_api.txt
"""

import importlib.util
import inspect
import pkgutil
import typing

import attrs
import click
import pytest

import hookit_actors
from hookit_actors._cli.main import hookit
from tests.support import ROOT

HAS_RAY = importlib.util.find_spec("ray") is not None
PROMISED = (ROOT / "tests/public_api.txt").read_text().splitlines()
# The manual shows the fields of these, which the Engine or a factory makes, but never a call of the class.
NOT_CONSTRUCTED = {
    "ActionRow",
    "AddContext",
    "Answer",
    "Catalog",
    "DeliveryFailure",
    "EvaluationReport",
    "EventOutcome",
    "Group",
    "Hook",
    "HookResult",
    "HookRow",
    "Invocation",
    "Operation",
    "Origin",
    "Outcome",
    "Patch",
    "Pending",
    "Plan",
    "Present",
    "Preset",
    "RayPending",
    "RaySession",
    "Record",
    "RequestAction",
    "RequestCorrectiveTurn",
    "Session",
    "Stats",
    "StreamedRun",
}


def modules(package=hookit_actors):
    yield package
    for found in pkgutil.iter_modules(getattr(package, "__path__", [])):
        if not found.name.startswith("_") and (found.name != "ray" or HAS_RAY):
            yield from modules(importlib.import_module(f"{package.__name__}.{found.name}"))


def signature(function):
    bare = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    text = str(inspect.Signature([each for each in bare if each.name != "self" and each.name[0] != "_"]))
    return text + " async" * inspect.iscoroutinefunction(function)


def members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("hookit_actors")]
    theirs = {name for base in cls.__mro__ if base not in ours for name in vars(base)}  # a framework's own promise
    fields = {field.name for field in attrs.fields(cls)} if attrs.has(cls) else set()
    protocols = {"__enter__", "__aenter__", "__await__", "__bool__"}
    for name in sorted({name for base in ours for name in vars(base)} - theirs | fields):
        if not name.startswith("_") or name in protocols:
            member = getattr(cls, name, None)
            yield name + (signature(member) if inspect.isroutine(member) else "")


def python_lines():
    for module in modules():
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.isclass(value):
                own = inspect.isfunction(value.__init__) and name not in NOT_CONSTRUCTED
                bases = "".join(
                    f" < {base.__name__}" for base in value.__bases__ if base is not object and base.__name__[0] != "_"
                )
                yield path + (signature(value.__init__) if own else "") + bases
                yield from (f"{path}.{member}" for member in members(value))
            elif inspect.isfunction(value):
                yield path + signature(value)
            else:
                yield f"{path} = {' | '.join(each.__name__ for each in typing.get_args(value))}"


def command_lines(command=hookit, path="hookit"):
    yield path
    for each in command.params:
        name = each.name.upper() if isinstance(each, click.Argument) else " ".join(each.opts)
        yield f"{path} {name}" + " VALUE" * (isinstance(each, click.Option) and not each.is_flag)
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from command_lines(command.get_command(None, name), f"{path} {name}")


def is_rays(line):
    return line.startswith("hookit_actors.hosts.ray.")


def test_the_public_surface_is_what_was_promised():
    found = [*python_lines(), *command_lines()]
    assert [line for line in found if not is_rays(line)] == [line for line in PROMISED if not is_rays(line)]


@pytest.mark.skipif(not HAS_RAY, reason="Ray is not installed")
def test_rays_public_surface_is_what_was_promised():
    assert list(filter(is_rays, python_lines())) == list(filter(is_rays, PROMISED))


if __name__ == "__main__":
    print(*python_lines(), *command_lines(), sep="\n")
