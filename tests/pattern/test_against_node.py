"""Patterns and JSON, held against the JavaScript engine that HooKit runs on."""

import json
import random
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from hookit_actors._model.jsonvalue import freeze, stringify
from hookit_actors._pattern.pattern import Pattern

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
NODE_24 = Path(sys.prefix, "pi", "bin", "node")  # installed for Pi's tests

_WRITTEN = r"""
    \d \D \w \W \s \S \n \. \x61 \u0061 \u{2} \ud83d \ude00 \ue03d \0 \01 \141 \8 \cJ \c \k \p{L} \- ] } { {,1}
    [ab] [^a] [a-c] [^] [] [\d-a] [\b] [\w-] [--a] [\ud800-\udbff] [😀] [\u0080-\uffff] [^\s] [\c1] [\c] [\1]
    ^ $ \b \B \1 \2 \k<n>
"""
ATOMS = [*"aabbc_1 .-é😀\n\ue000", *_WRITTEN.split()]
QUANTIFIERS = ["", "", "", "", "*", "+", "?", "*?", "+?", "{2}", "{0,2}", "{1,}", "{0}"]
OPENINGS = ["(", "(", "(?:", "(?=", "(?!", "(?<=", "(?<!"]
LETTERS = [*"aaabbbc_1 .-é😀😁\n\r\u2028\ufeff٣kpu\\\x01\x08", "\ud83d", "\ude00", "\ue03d", "\U00010000"]

CASED_LETTERS = "aaAAbBkKsSéÉß\u017f\u212a\u0130\u0131\u03c3\u03c2\u03a31\n\r"
_WRITTEN_WITH_CASE = r"ab Ks . ^ $ \b \w \W \1 \x41 [a-c] [^a] [^\W] [Z-a] [^é] [\u0100-\uffff]"
CASED_ATOMS = [*CASED_LETTERS, *_WRITTEN_WITH_CASE.split()]


def node(script, data, executable="node"):
    program = f"const data = JSON.parse(require('fs').readFileSync(0, 'utf8')); console.log(JSON.stringify({script}))"
    done = subprocess.run([executable, "-e", program], input=json.dumps(data).encode(), capture_output=True, check=True)
    return json.loads(done.stdout)


def random_pattern(rng, depth=0, atoms=ATOMS, openings=OPENINGS):
    terms = []
    for _ in range(rng.randint(1, 3)):
        if depth < 2 and rng.random() < 0.3:
            atom = f"{rng.choice(openings)}{random_pattern(rng, depth + 1, atoms, openings)})"
        else:
            atom = rng.choice(atoms)
        terms.append(atom + rng.choice(QUANTIFIERS))
    return "".join(terms) + ("|" + random_pattern(rng, depth + 1, atoms, openings) if rng.random() < 0.2 else "")


def ours(source, subjects, flags=""):
    """For each subject, whether the pattern is found and its spans. None if the pattern is refused."""
    try:
        pattern = Pattern(f"(?{flags}:{source})" if flags else source)
    except ValueError:
        return None
    answers = []
    for subject in subjects:
        found, spans = pattern.search(subject), pattern.spans(subject)
        assert pattern.quick_search(subject) in (found, None)
        assert pattern.quick_spans(subject) in (spans, None)
        answers.append([found, [list(span) for span in spans]])
    return answers


# Spans are counted in whole characters, and two that share a character become one.
NODES_ANSWERS = """data.map(([source, subjects, flags]) => {
    let regex;
    try { regex = new RegExp(source, "g" + (flags ?? "")) } catch { return null }
    return subjects.map(subject => {
        const characterAt = [...subject].flatMap((character, index) => Array(character.length).fill(index));
        const matches = [...subject.matchAll(regex)], spans = [];
        for (const match of matches.filter(match => match[0])) {
            const start = characterAt[match.index], end = characterAt[match.index + match[0].length - 1] + 1;
            spans.push([spans.length && start < spans.at(-1)[1] ? spans.pop()[0] : start, end]);
        }
        return [matches.length > 0, spans];
    });
})"""


def disagreements(cases, executable="node"):
    cases = json.loads(json.dumps(cases))  # As in an Event, two surrogates that make a pair become one character.
    theirs = node(NODES_ANSWERS, cases, executable)
    assert sum(len({found for found, _ in answers or ()}) == 2 for answers in theirs) > len(cases) / 500
    return [(case, answers) for case, answers in zip(cases, theirs, strict=True) if ours(*case) != answers]


def subjects(rng):
    return ["".join(rng.choices(LETTERS, k=rng.randint(0, 6))) for _ in range(12)]


def test_well_formed_patterns(seed, long):
    rng = random.Random(seed)
    sources = [random_pattern(rng) for _ in range(100_000 if long else 5000)]
    sources = [source.replace("(", "(?<n>", 1) if rng.random() < 0.1 else source for source in sources]
    assert disagreements([(source, subjects(rng)) for source in sources])[:3] == []


def test_captures_and_backreferences(seed, long):
    rng = random.Random(seed)
    pieces = [
        "(a)",
        "(b)",
        "(a|b)",
        "(a*)",
        "(?:(a)|b)",
        "((a)|(b))",
        "(?=(a+))",
        "(?<=(.))",
        "(?!(b))",
        "\\1",
        "\\2",
        "a",
    ]
    cases = []
    for _ in range(50_000 if long else 3000):
        body = "".join(rng.choice(pieces) + rng.choice(QUANTIFIERS) for _ in range(rng.randint(2, 4)))
        texts = ["".join(rng.choices("ab", k=rng.randint(0, 5))) for _ in range(12)]
        cases.append((rng.choice(["^", ""]) + body + rng.choice(["$", ""]), texts))
    assert disagreements(cases)[:3] == []


def test_nested_loops(seed, long):
    rng = random.Random(seed)

    def nested(depth):
        def term():
            deeper = depth and rng.random() < 0.6
            atom = (
                f"{rng.choice(OPENINGS)}{nested(depth - 1)})" if deeper else rng.choice(["a", "b", "[ab]", "a", "\\1"])
            )
            return atom + rng.choice(QUANTIFIERS) * (not atom.startswith("(?<"))

        return "".join(term() for _ in range(rng.randint(1, 2))) + ("|" + nested(0) if rng.random() < 0.15 else "")

    sources = ["^((?:a?){2})+$", "^((?:a+)+){2}b?$", *(f"^{nested(3)}$" for _ in range(30_000 if long else 1500))]
    texts = ["", "a", "b", "aa", "ab", "ba", "aab"]
    assert disagreements([(source, texts) for source in sources])[:3] == []


def test_the_same_patterns_are_invalid(seed, long):
    rng = random.Random(seed)
    pieces = [*"()[]{}|\\^$*+?.-,<>=!:12akcbdu", "(?", "(?<", "{1}", "{2,1}", "(?<n>", "\\k<n>"]
    sources = {"".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(100_000 if long else 8000)}
    sources = sorted(source for source in sources if source.count("(?<n>") < 2)  # newer Nodes allow some of those
    assert disagreements([(source, subjects(rng)) for source in sources])[:3] == []


def cased_subjects(rng):
    return ["".join(rng.choices(CASED_LETTERS, k=rng.randint(0, 6))) for _ in range(12)]


def test_a_modifier_around_a_whole_pattern_is_its_flag(seed, long):
    rng = random.Random(seed)
    cases = []
    for _ in range(50_000 if long else 1500):
        cases.append(
            (random_pattern(rng, 0, CASED_ATOMS), cased_subjects(rng), rng.choice(["i", "i", "m", "s", "ims"]))
        )
    assert disagreements(cases)[:3] == []


@pytest.mark.skipif(not NODE_24.exists(), reason="Node 24 is not installed")
def test_modifiers_on_parts_of_a_pattern(seed, long):
    rng = random.Random(seed)
    modifiers = ["(?i:", "(?i:", "(?-i:", "(?m:", "(?s:", "(?ims:", "(?s-i:", "(?i-:", "(?-ms:"]
    sources = ["(?-:a)", "(?ii:a)", "(?i-i:a)", "(?x:a)", "(?i)a", "(?I:a)", "(?i--:a)", r"(.)(?i:\1)", r"(?i:(.))\1"]
    for _ in range(50_000 if long else 1500):
        inside = random_pattern(rng, 0, CASED_ATOMS, OPENINGS + modifiers)
        if "|" not in inside:  # Node 24 forgets a modifier after one, and misses "B" with (?i:x|[b]).
            sources.append(f"{rng.choice(modifiers)}{inside}){rng.choice(CASED_ATOMS)}")
    assert disagreements([(source, cased_subjects(rng)) for source in sources], NODE_24)[:3] == []


def test_every_letter_has_the_same_cases():
    # These are the letters that this Python knows. A newer Unicode has a few more.
    letters = "".join(each for each in map(chr, range(0x10000)) if each.lower() != each.upper())
    assert disagreements([(letter, [letters, ""], "i") for letter in letters])[:3] == []


def test_long_lists_of_options(seed, long):
    rng = random.Random(seed)
    cases = []
    for _ in range(3000 if long else 150):
        pieces = [*"aaabbc", *rng.sample(["[ab]", r"\b", "^", "a?", "(b)", ".", "[]"], 2)]
        options = ["".join(rng.choices(pieces, k=rng.choice([1, 3, 4, 4, 5, 5]))) for _ in range(rng.randint(17, 120))]
        source = rng.choice(["{}", "^(?:{})$", "({})c", "(?:{}|)+"]).format("|".join(options))
        cases.append((source, ["".join(rng.choices("abc ", k=rng.randint(0, 7))) for _ in range(12)]))
    assert disagreements(cases)[:3] == []


def random_value(rng, depth=0):
    match rng.randrange(7 if depth < 3 else 5):
        case 0:
            return rng.choice([None, True, False, -0.0, 1e21, 1e-7, 1e-6, 123456789012345680000.0, 5e-324])
        case 1:
            number = struct.unpack("d", rng.randbytes(8))[0]
            return number if number - number == 0 else 0.5
        case 2:
            return round(rng.uniform(-1, 1) * 10 ** rng.randint(-9, 24), rng.randint(0, 12))
        case 3:
            return rng.randint(-(2**53), 2**53)
        case 4:
            return "".join(rng.choices([*LETTERS, *'"/\x00\x1f\x7f\t\f'], k=rng.randint(0, 8)))
        case 5:
            return [random_value(rng, depth + 1) for _ in range(rng.randint(0, 4))]
    return {f"k{rng.choice(LETTERS)}": random_value(rng, depth + 1) for _ in range(rng.randint(0, 4))}


def test_json_is_written_as_javascript_writes_it(seed, long):
    rng = random.Random(seed)
    values = [random_value(rng) for _ in range(100_000 if long else 5000)]
    values += ["é😀\n" * 50_000, list(range(5000))]  # more than one chunk
    assert [stringify(freeze(value)).decode() for value in values] == node("data.map(v => JSON.stringify(v))", values)
