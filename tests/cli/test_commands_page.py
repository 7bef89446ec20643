"""The manual's table of commands."""

import re

from tests.cli.kit import said
from tests.support import ROOT


def test_it_lists_every_command_and_no_other():
    table = (ROOT / "docs/commands.md").read_text().partition("\n## ")[0]
    first_column = " ".join(re.findall(r"^\| (.*?) \|", table, re.MULTILINE))
    commands = re.findall(r"^  (\w+)", said("--help").partition("Commands:")[2], re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)`", first_column)) == sorted(commands)
