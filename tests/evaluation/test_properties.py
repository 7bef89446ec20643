"""The two promises about Hooks that change, ask and warn, on seeded random Catalogs."""

import json
import random
from collections import Counter
from dataclasses import dataclass

import pytest

from hookit_actors import AddContext, Engine, Outcome
from tests.evaluation.policy_model import (
    Expected,
    Rule,
    Scripted,
    Subject,
    applies,
    catalog_of,
    oracle,
    random_rule,
    random_subject,
)

EVENTS = ["tool_call", "tool_result"]


@dataclass
class Judged:
    """What the Engine made of one Event."""

    outcome: Outcome
    seen: dict[str, Subject]  # by each Hook whose shell or actor ran

    def codes(self):
        return {result.hook_ref: result.code for result in self.outcome.results}

    def texts(self):
        return {effect.hook_ref: effect.text for effect in self.outcome.effects if isinstance(effect, AddContext)}


@dataclass
class Trial:
    rules: list[Rule]
    original: Subject
    expected: Expected
    judged: Judged


def text_of(blocks):
    return "\n".join(block["text"] for block in blocks)


@pytest.fixture
def judge(tmp_path):
    def judge(rules, subject):
        event = subject.event()
        own = catalog_of([rule for rule in rules if not rule.is_required], event.name)
        required = catalog_of([rule for rule in rules if rule.is_required], event.name)
        with engine.session(own, required=required, cwd=tmp_path) as session:
            outcome = session.evaluate(event)
        seen = {}
        for note in tmp_path.glob("*.json"):
            shown = json.loads(note.read_text())
            text = text_of(shown["content"]) if "content" in shown else None
            seen[f"local/{note.stem}"] = Subject(shown["input"], text)
            note.unlink()
        return Judged(outcome, seen)

    with Engine(actors={"scripted": Scripted}) as engine:
        yield judge


@pytest.fixture
def trials(judge, seed, long):
    def trials(event):
        rng = random.Random(f"{seed} {event}")
        steps = Counter()
        for _ in range(10_000 if long else 250):
            rules = [random_rule(rng, event, f"h{number}") for number in range(rng.randint(1, 8))]
            original = random_subject(rng, event)
            trial = Trial(rules, original, oracle(rules, original), judge(rules, original))
            steps[trial.expected.step] += 1
            try:
                yield trial
            except GeneratorExit:  # an assertion has failed
                print(original, *rules, sep="\n")
                raise
        wanted = ["pass", "change", "refuse"] + (["ask"] if event == "tool_call" else [])
        assert all(steps[step] >= 10 for step in wanted), steps

    return trials


def what_goes_ahead(trial):
    """In a host that can do everything and whose user always says yes: the call that runs, or the result read."""
    plan = trial.judged.outcome.plan(can_ask=True, can_rewrite=True)
    if plan.step == "refuse":
        return None
    text = text_of(plan.result.content) if plan.result else trial.original.text
    return Subject(plan.input or trial.original.input, text)


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.slow
def test_no_guard_passes_something_other_than_what_runs(trials, event):
    for trial in trials(event):
        ahead = what_goes_ahead(trial)
        assert ahead == trial.expected.subject if trial.expected.step != "refuse" else ahead is None
        assert list(trial.judged.codes().items()) == list(trial.expected.codes.items())
        assert (trial.expected.step == "ask") == trial.judged.outcome.native.ask
        passing = [text for ref, text in trial.judged.texts().items() if trial.expected.codes[ref] == 0]
        assert passing == trial.expected.context
        if ahead is None:
            continue
        # A required Hook has the first look at a result instead, which the next test is about.
        guards = [
            rule for rule in trial.rules if rule.role == "judge" and not (rule.is_required and ahead.text is not None)
        ]
        for guard in guards:
            assert (guard.ref in trial.judged.codes()) == applies(guard, ahead)
            if applies(guard, ahead) and guard.by != "builtin":
                assert trial.judged.seen[guard.ref] == ahead


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.slow
def test_a_sessions_own_hooks_neither_get_round_a_required_one_nor_blind_it(trials, judge, event):
    """Required Hooks see, decide and say what they would if they were alone."""
    for trial in trials(event):
        required = [rule for rule in trial.rules if rule.is_required]
        handed = trial.original
        if event == "tool_call":  # they meet the call as the session's changes leave it
            handed = oracle([rule for rule in trial.rules if not rule.is_required], trial.original).subject
        alone = judge(required, handed)
        for rule in required:
            assert trial.judged.seen.get(rule.ref) == alone.seen.get(rule.ref)
            assert trial.judged.codes().get(rule.ref, "none") == alone.codes().get(rule.ref, "none")
            assert trial.judged.texts().get(rule.ref) == alone.texts().get(rule.ref)
        plan = trial.judged.outcome.plan(can_ask=True, can_rewrite=True)
        plan_alone = alone.outcome.plan(can_ask=True, can_rewrite=True)
        strictness = ["proceed", "ask", "refuse"].index
        assert strictness(plan.step) >= strictness(plan_alone.step)
        if event == "tool_call" and plan.step != "refuse":
            assert what_goes_ahead(trial) == Subject(plan_alone.input or handed.input)


def first_release_host(original, answer):
    """What goes ahead in a host that knows only `outcome` and `patch`."""
    native = answer["eventOutcomes"][0]
    if native["outcome"] == "pass":
        return original
    assert native["reason"]
    if native["outcome"] == "patch":
        return Subject(original.input, text_of(native["patch"]["content"]))
    assert native["outcome"] == "block"
    return None


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.slow
def test_a_host_written_for_the_first_release_stays_safe(trials, event):
    for trial in trials(event):
        outcome = trial.judged.outcome
        ahead = first_release_host(trial.original, json.loads(json.dumps(outcome.to_dict())))
        assert bool(outcome) == outcome.passed == (trial.expected.step == "pass")
        if trial.expected.step == "pass":
            assert ahead == trial.original
        elif event == "tool_call":
            assert ahead is None
            assert outcome.plan().step == "refuse"
        elif trial.expected.step == "change":
            assert ahead == trial.expected.subject
        else:
            assert ahead.text == outcome.native.reason
        if event == "tool_result":  # some hosts show the model the reason, and not the patch
            assert not any(word in (outcome.native.reason or "") for word in trial.original.text.split())
