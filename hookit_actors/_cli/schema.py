"""`hookit schema`."""

import click

from hookit_actors._catalog.schema import schema as catalog_schema
from hookit_actors._cli.terminal import say_json


@click.command()
def schema() -> None:
    """Print the JSON Schema of hookit.json.

    Save it, and name it in the file's "$schema", for completion in an editor.

    \b
    Examples:
      hookit schema > .pi/hookit.schema.json
    """
    say_json(catalog_schema())
