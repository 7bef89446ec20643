"""The command group, and how every command ends."""

import gc
import io
import logging
import os
import pkgutil
import sys
from typing import Any

import click

from hookit_actors._cli.terminal import complain
from hookit_actors._model.text import printable
from hookit_actors.errors import HookitError

# Each is imported only when it is used, to keep start-up short.
_COMMANDS = {
    "init": "hookit_actors._cli.init:init",
    "setup": "hookit_actors._cli.setup:setup",
    "doctor": "hookit_actors._cli.doctor:doctor",
    "trust": "hookit_actors._cli.trust:trust",
    "list": "hookit_actors._cli.listing:list_",
    "actors": "hookit_actors._cli.actors:actors",
    "enable": "hookit_actors._cli.switch:enable",
    "disable": "hookit_actors._cli.switch:disable",
    "check": "hookit_actors._cli.check:check",
    "explain": "hookit_actors._cli.explain:explain",
    "test": "hookit_actors._cli.test:test",
    "backtest": "hookit_actors._cli.backtest:backtest",
    "run": "hookit_actors._cli.run:run",
    "bench": "hookit_actors._cli.bench:bench",
    "allow": "hookit_actors._cli.allow:allow",
    "checkpoints": "hookit_actors._cli.checkpoints:checkpoints",
    "undo": "hookit_actors._cli.undo:undo",
    "log": "hookit_actors._cli.log:log",
    "import": "hookit_actors._cli.importing.command:import_",
    "adopt": "hookit_actors._cli.adopt:adopt",
    "install": "hookit_actors._cli.install:install",
    "update": "hookit_actors._cli.install:update",
    "remove": "hookit_actors._cli.install:remove",
    "schema": "hookit_actors._cli.schema:schema",
    "completion": "hookit_actors._cli.completion:completion",
    "serve": "hookit_actors._cli.serve:serve",
    "server": "hookit_actors._cli.server:server",
    "pi": "hookit_actors._cli.pi:pi",
}
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports these signals


class _Hookit(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(_COMMANDS[cmd_name]) if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        # click would end the first two with status 1, which here means that a Hook failed.
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            _discard_output()
            ctx.exit(_PIPE_CLOSED)
        except HookitError as error:
            complain("error", *str(error).split("\n"))
        except OSError as error:
            _discard_output()
            complain("error", f"{error.filename}: {error.strerror}" if error.filename else str(error))
        raise click.exceptions.Exit(2)


def _load(name: str) -> click.Command:
    """What imports make stays for good, so the collector need not look through it: not now, later or at exit."""
    gc.disable()
    try:
        command: click.Command = pkgutil.resolve_name(name)
    finally:
        gc.freeze()
        gc.enable()
    return command


def _discard_output() -> None:
    """Python flushes stdout once more as it exits, and would report the same failure again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain("warning", printable(record.getMessage().partition("\n")[0]))


@click.group(cls=_Hookit, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hookit-actors", message="%(package)s %(version)s")
def hookit() -> None:
    """Run and manage Hooks: policies for coding agents.

    \b
    Examples:
      hookit init && hookit setup
      hookit list
      hookit check && hookit test
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.getLogger("hookit_actors").addHandler(_Warnings(logging.WARNING))
    hookit(prog_name="hookit", color=False if os.environ.get("NO_COLOR") else None)
