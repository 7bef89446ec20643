"""The Aggregator and Reaction stages: freeze the Verdict, then let reactive Hooks answer each result."""

from hookit_actors._actors.messages import Aggregate, React, Round, Select
from hookit_actors._actors.stage import Stage
from hookit_actors._model.kinds import KINDS
from hookit_actors._rules import reactions, verdicts


class Aggregator(Stage[Aggregate]):
    def handle(self, message: Aggregate) -> None:
        round_, ticket = message.round, message.round.ticket
        if ticket.verdict is not None:
            self.pipeline.tell("Reaction", React(round_, (*round_.reactions, message.runs)))
            return
        verdict = verdicts.aggregate(round_.event.name, message.runs)
        if KINDS[round_.event.name].corrects:
            verdict, ticket.seat.retries = verdicts.correct(verdict, ticket.seat.retries)
        ticket.verdict = verdict
        if verdict.runs:
            self.pipeline.tell("Reaction", React(round_, ()))
        else:
            ticket.answer(reactions.assemble(verdict))


class Reaction(Stage[React]):
    def handle(self, message: React) -> None:
        round_, ticket, done = message.round, message.round.ticket, message.reactions
        assert ticket.verdict
        if round_.hooks.reacts and len(done) < len(ticket.verdict.runs):
            event = reactions.result_event(ticket.verdict.runs[len(done)].result)
            self.pipeline.tell("Filter", Select(Round(ticket, round_.context, round_.hooks, event, done)))
        else:
            ticket.answer(reactions.assemble(ticket.verdict, done))
