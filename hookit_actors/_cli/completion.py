"""`hookit completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab work in a shell.

    It completes commands, options, Hook References, drafts and agents. Put the line for your shell in ~/.bashrc, in
    ~/.zshrc after compinit, or in ~/.config/fish/completions/hookit.fish.

    \b
    Examples:
      eval "$(hookit completion bash)"
      eval "$(hookit completion zsh)"
      hookit completion fish | source
    """
    completer = _SHELLS[shell](context.find_root().command, {}, "hookit", "_HOOKIT_COMPLETE")
    click.echo(completer.source(), nl=False)
