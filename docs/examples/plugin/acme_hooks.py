"""A plugin with one HookActor and one Observer."""

import json
from pathlib import Path

from hookit_actors import Decision, HookActor, Observer


class NeedsTicket(HookActor):
    """Fails unless the agent was started with a ticket's number in its environment."""

    option_help = {"variable": "the variable that holds it, by default TICKET"}  # noqa: RUF012

    def check_options(self, options):
        if options.keys() - self.option_help or not isinstance(options.get("variable", ""), str):
            raise ValueError('the only option is "variable", which is a string')

    def decide(self, invocation):
        variable = invocation.options.get("variable", "TICKET")
        if invocation.env.get(variable):  # In the agents' server, `os.environ` is not the agent's.
            return Decision.ok()
        return Decision.fail(f"This needs a ticket. Ask the user to restart you with {variable} set.")


class Refusals(Observer):
    """Notes which Hooks stopped which agent, in a file that a log shipper can follow."""

    def __init__(self, path="~/refusals.jsonl"):
        self._file = Path(path).expanduser().open("a")

    def observe(self, record):
        if hooks := [result.hook_ref for result in record.outcome.results if result.outcome == "block"]:
            print(json.dumps({"agent": record.context.host, "hooks": hooks}), file=self._file, flush=True)

    def close(self):
        self._file.close()
