"""`hookit actors`."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any

import click

from hookit_actors import Engine, EngineError
from hookit_actors._cli import options
from hookit_actors._cli.terminal import say, say_json
from hookit_actors._engine.plugins import Plugin, PluginKind
from hookit_actors._engine.registry import ACTORS
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors.hosts._core.observers import OBSERVERS, Enabled, read_enabled, write_enabled

Description = dict[str, Any]  # of one actor or Observer, as `--json` prints it
_TAKES_EFFECT = "That counts from each agent's next call, and from Pi's next session."


def _options_of_actor(factory: Callable[..., Any]) -> Mapping[str, str]:
    return getattr(factory, "option_help", {})


def _options_of_observer(factory: Callable[..., Any]) -> Mapping[str, str]:
    described = {}
    for name, parameter in inspect.signature(factory).parameters.items():
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            is_required = parameter.default is parameter.empty
            described[name] = "required" if is_required else f"by default {json.dumps(parameter.default, default=str)}"
    return described


def _describe(kind: PluginKind, plugin: Plugin, options_of: Callable[[Any], Mapping[str, str]]) -> Description:
    description: Description = {"name": plugin.name, "package": plugin.package}
    try:
        if kind.find(plugin.name).target != plugin.target:
            raise EngineError(f"the stock {kind.noun} of this name is used in its place")
        factory = plugin.load()
    except EngineError as error:
        return description | {"problem": str(error)}
    summary = inspect.cleandoc(factory.__doc__ or "").partition("\n")[0]
    return description | {"summary": summary, "options": dict(options_of(factory))}


def _describe_observers(enabled: Enabled) -> list[Description]:
    described = [_describe(OBSERVERS, plugin, _options_of_observer) for plugin in OBSERVERS.offered()]
    missing = enabled.keys() - {each["name"] for each in described}
    described += [{"name": name, "problem": "it is not installed"} for name in sorted(missing)]
    return [each | {"enabled": each["name"] in enabled} for each in described]


def _say_description(description: Description) -> None:
    remarks = [description["package"] or "stock"] if "package" in description else []
    if "enabled" in description:
        remarks.append("enabled" if description["enabled"] else "not enabled")
    name = click.style(printable(description["name"]), bold=True)
    click.echo(f"  {name}  {click.style(printable(', '.join(remarks)), dim=True)}")
    if "problem" in description:
        click.secho(f"      Cannot be used: {printable(description['problem'])}", fg="red")
        return
    if description["summary"]:
        say(f"      {description['summary']}")
    width = max(map(len, description["options"]), default=0)
    for option, text in description["options"].items():
        say(f"        {option:<{width}}  {text}")


@click.group(invoke_without_command=True)
@options.json_option
@click.pass_context
def actors(context: click.Context, as_json: bool) -> None:
    """List the installed actors and Observers.

    A Hook names an actor in its "actor". An Observer sees every Evaluation of your agents, once you enable it.

    \b
    Examples:
      hookit actors
      hookit actors enable audit --with '{"path": "~/audit.jsonl"}'
    """
    if context.invoked_subcommand:
        return
    hook_actors = [_describe(ACTORS, plugin, _options_of_actor) for plugin in ACTORS.offered()]
    observers = _describe_observers(read_enabled())
    if as_json:
        say_json({"actors": hook_actors, "observers": observers})
        return
    say('Actors, for a Hook\'s "actor" and "with":')
    for description in hook_actors:
        _say_description(description)
    say()
    say("Observers, for `hookit actors enable NAME --with JSON`:")
    for description in observers:
        _say_description(description)


def _json_object(_context: click.Context, _option: click.Parameter, text: str) -> dict[str, Any]:
    try:
        given = json.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"is not JSON: {error}") from error
    if not isinstance(given, dict):
        raise click.BadParameter("""must be an object, such as '{"path": "~/audit.jsonl"}'""")
    return given


@actors.command()
@click.option("--with", "given", metavar="JSON", default="{}", callback=_json_object, help="Its options, as an object.")
@click.argument("name")
def enable(name: str, given: dict[str, Any]) -> None:
    """Have an Observer see what your agents do.

    It sees every call and result, with any secrets that they hold. It is started once now, to check its options.
    """
    enabled = read_enabled()
    factory = functools.partial(OBSERVERS.find(name).load(), **given)
    factory.__name__ = quoted(name)  # type: ignore[attr-defined]  # The Engine's error calls it so.
    Engine(observers=[factory]).close()
    write_enabled({**enabled, name: given})
    say(f"Enabled {name}. {_TAKES_EFFECT}")


@actors.command()
@click.argument("name")
def disable(name: str) -> None:
    """Stop an Observer, and forget its options."""
    enabled = dict(read_enabled())
    if name not in enabled:
        raise EngineError(f"no Observer named {quoted(name)} is enabled{suggestion(name, enabled)}")
    del enabled[name]
    write_enabled(enabled)
    say(f"Disabled {name}. {_TAKES_EFFECT}")
