"""`hookit pi`."""

import click


@click.group()
def pi() -> None:
    """Guard the Pi coding agent."""
