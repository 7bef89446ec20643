"""Random Catalogs of Hooks that change, judge, ask, warn and fail, and a plain reading of what they must decide.

The oracle follows the reference's words, one Hook after another. It shares no code with the Engine.
"""

import json
import re
import shlex
from dataclasses import dataclass, field

from hookit_actors import Catalog, Decision, HookActor, ToolCall, ToolResult

PROGRAMS = ["oven", "grill", "mixer"]
WORDS = ["key12", "key34", "salt", "pepper"]
PATTERNS = ["key[0-9]+", "[0-9]+ salt", "ey1", "pepper", "redacted", "x*"]
FLAGS = [True, 1, False, 0]  # Python takes these for two values, and JSON for four


@dataclass
class Rule:
    """One generated Hook."""

    name: str
    is_required: bool
    role: str  # judge, rewrite or redact
    by: str  # actor, shell or builtin
    code: int | None = 0
    on_fail: str = "enforce"
    gives: dict | str | None = None  # keys of the input, the result's text, or a judge's context
    patterns: list[str] = field(default_factory=list)
    needs: str | None = None  # it applies only to this program, flag or word of the result
    value: object = None
    gate: str | None = None  # the field that says so: filter, match or when

    @property
    def ref(self):
        return f"local/{self.name}"


@dataclass
class Subject:
    """What a tool Event says. Only a result has a text."""

    input: dict
    text: str | None = None

    def __eq__(self, other):
        """Unlike a comparison of dicts, this tells true from 1."""
        return isinstance(other, Subject) and self._as_json() == other._as_json()

    def _as_json(self):
        return json.dumps([self.input, self.text], sort_keys=True)

    def event(self):
        if self.text is None:
            return ToolCall("bash", self.input)
        return ToolResult("bash", self.input, self.text)


def random_text(rng):
    return " ".join(rng.choices(WORDS, k=rng.randrange(4)))


def random_subject(rng, event):
    given = {"command": rng.choice(PROGRAMS), "flag": rng.choice(FLAGS)}
    return Subject(given, random_text(rng) if event == "tool_result" else None)


def random_rule(rng, event, name):
    roles = ["judge", "judge", "rewrite"] + (["redact"] if event == "tool_result" else [])
    rule = Rule(name, rng.random() < 0.5, rng.choice(roles), rng.choices(["actor", "shell"], [5, 1])[0])
    if rule.role == "judge":
        _as_judge(rng, event, rule)
    elif rule.role == "rewrite":
        rule.code = rng.choices([0, 3, None], [20, 1, 1])[0]
        keys = [{"command": rng.choice(PROGRAMS)}, {"flag": rng.choice(FLAGS)}, {}]
        rule.gives = rng.choice(keys) if event == "tool_call" else random_text(rng)
    else:
        rule.by = "builtin"
        rule.patterns = rng.sample(PATTERNS, rng.randint(1, 2))
    if rng.random() < 0.6:
        _add_condition(rng, event, rule)
    return rule


def _as_judge(rng, event, rule):
    rule.code = rng.choices([0, 1, None], [6, 5, 1])[0]
    rule.on_fail = rng.choice(["enforce", "warn", "log"] + (["ask", "ask"] if event == "tool_call" else []))
    if rule.code is not None and rng.random() < 0.2:
        rule.by = "builtin"
    elif rng.random() < 0.3:
        rule.gives = random_text(rng)


def _add_condition(rng, event, rule):
    reads_text = event == "tool_result" and rule.role != "redact"
    rule.needs = rng.choice(["program", "flag"] + (["word", "word"] if reads_text else []))
    rule.value = rng.choice({"program": PROGRAMS, "flag": FLAGS, "word": WORDS}[rule.needs])
    gates = {"program": ["filter", "match"], "flag": ["filter"], "word": ["match"]}[rule.needs]
    rule.gate = "when" if rng.random() < 0.1 else rng.choice(gates)


def _condition(rule):
    if rule.gate == "when":
        variable = "PI_TOOL_RESULT" if rule.needs == "word" else "PI_TOOL_INPUT"
        sought = f'"flag":{json.dumps(rule.value)}' if rule.needs == "flag" else rule.value
        return {"when": f'case "${variable}" in *{shlex.quote(sought)}*) ;; *) exit 1 ;; esac'}
    if rule.gate == "match":
        return {"match": {"runs" if rule.needs == "program" else "result": rule.value}}
    if rule.gate == "filter":
        return {"filter": {"command" if rule.needs == "program" else "flag": rule.value}}
    return {}


def _entry(rule, event):
    entry = {"description": "", "event": event, "default": True, **_condition(rule)}
    if rule.role == "redact":
        return {**entry, "redact": rule.patterns}
    if rule.role == "rewrite":
        entry["output"] = "input" if event == "tool_call" else "result"
    else:
        entry["onFail"] = rule.on_fail
        if rule.gives is not None:
            entry["output"] = "context"
    if rule.by == "actor":
        return {**entry, "actor": "scripted", "with": {"code": rule.code, "gives": rule.gives}}
    if rule.by == "builtin":
        return {**entry, "shell": "false" if rule.code else "true"}
    stdout = json.dumps(rule.gives) if isinstance(rule.gives, dict) else rule.gives or ""
    end = "kill -9 $$" if rule.code is None else f"exit {rule.code}"
    note = f"""read -r event; printf '%s\\n' "$event" > {rule.name}.json"""
    return {**entry, "stdin": True, "shell": f"{note}; echo {shlex.quote(stdout)}; {end}"}


def catalog_of(rules, event):
    return Catalog.from_dict({"local": {rule.name: _entry(rule, event) for rule in rules}})


class Scripted(HookActor):
    """Decides as its options say. Like the generated shells, it leaves the Event that it saw in NAME.json."""

    def decide(self, invocation):
        with open(f"{invocation.cwd}/{invocation.hook.ref.removeprefix('local/')}.json", "w") as note:
            json.dump(invocation.event.to_dict(), note)
        code = invocation.options["code"]
        if code is None:
            raise RuntimeError("scripted")
        if code:
            return Decision.fail("scripted", code=code)
        output = invocation.hook.output
        return Decision.ok(**{output: invocation.options["gives"]}) if output else Decision.ok()


@dataclass
class Expected:
    """What the oracle makes of one Event."""

    subject: Subject  # as the Hooks leave it
    codes: dict = field(default_factory=dict)  # of the Hooks that apply, by reference and in order
    context: list = field(default_factory=list)  # from passing Hooks
    step: str = "pass"  # or change, ask or refuse


def in_order(rules, is_result):
    def place(rule):
        judges = rule.role == "judge"
        if is_result:
            return (not rule.is_required, judges)
        return (judges, rule.is_required != judges)

    return sorted(rules, key=place)


def applies(rule, subject):
    if rule.needs == "program":
        return subject.input["command"] == rule.value
    if rule.needs == "flag":
        return json.dumps(subject.input["flag"]) == json.dumps(rule.value)
    return rule.needs is None or rule.value in subject.text


def redacted(text, patterns):
    """Each non-empty match becomes one mark, and so do matches that overlap."""
    spans = [found.span() for pattern in patterns for found in re.finditer(pattern, text) if found[0]]
    pieces = []
    for position, character in enumerate(text):
        if any(start < position < end for start, end in spans):
            continue
        pieces.append("[redacted]" if any(start == position for start, _ in spans) else character)
    return "".join(pieces)


def oracle(rules, original):
    expected = Expected(original)
    failures = []
    searched = None
    was_required = None
    patterns = []
    for rule in in_order(rules, is_result=original.text is not None):
        subject = expected.subject
        if rule.role != "redact":
            searched = None
        elif searched is None or was_required != rule.is_required:  # a session never sees what a required Hook removed
            searched = subject.text
            patterns = []
        was_required = rule.is_required
        if not applies(rule, subject):
            continue
        expected.codes[rule.ref] = rule.code
        if rule.code != 0:
            if rule.on_fail in ("enforce", "ask"):
                failures.append(rule)
        elif rule.role == "redact":
            patterns += rule.patterns
            expected.subject = Subject(subject.input, redacted(searched, patterns))
        elif rule.role == "rewrite" and subject.text is None:
            expected.subject = Subject({**subject.input, **rule.gives})
        elif rule.role == "rewrite":
            expected.subject = Subject(subject.input, rule.gives)
        elif rule.gives:
            reaching = [each for each in rules if each.is_required or not rule.is_required]
            expected.context.append(redacted(rule.gives, [one for each in reaching for one in each.patterns]))
    if failures:
        all_ask = all(rule.on_fail == "ask" and rule.code is not None for rule in failures)
        expected.step = "ask" if all_ask else "refuse"
    elif expected.subject != original:
        expected.step = "change"
    return expected
