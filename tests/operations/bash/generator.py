"""Random bash scripts that are harmless to run.

Every program in them is a marker, `m1`, `m2` and so on, which exists nowhere. Text that only looks like a command,
in quotes, comments and the prose of heredocs, names `decoy`.
"""

import random
import re
from typing import NamedTuple

MARKER = re.compile(r"m[0-9]+")

PLAIN_WORDS = [
    *["a", "-f", "--x=y", "a#b", "{}", "{a,b}", "[ab]", "*.c", "a=b", "]]", "}", "!", "if", "done", "esac", "é", "%"],
    *[
        "''",
        '""',
        "'a b'",
        '"a b"',
        "a\\ b",
        "\\;",
        "\\#",
        "\\'",
        '"\\""',
        '"\\a\\\\"',
        "a\\\nb",
        '"a\\\nb"',
        "'a\\\nb'",
    ],
    *["'; decoy'", '"; decoy"', "'$(decoy)'", '"\\$(decoy)"', '"\\`decoy\\`"', "'\"'", '"\'"', '")"', "'('", '"a$"'],
    *["$'a\\'; decoy'", "$'\\x41\\101\\n\\t\\e\\cA\\q'", '$"a b"', '"<(decoy)"', "'\ndecoy\n'"],
]
PARAMETERS = [
    *["$x", "${x}", "$1", "$#", "$?", "$$", '"$@"', "${#x}", "${!x*}", "${x[@]}", "${#x[@]}", "${!x[@]}", "${x@Q}"],
    *["${x:1:2}", "${x: -1}", "${x^^}", "${x,}", "${x##*.}", "${x%%;*}", "${x//a/b}", "${x:-; decoy}", "${x:-'}'}"],
    *[
        "${x:-'$(decoy)'}",
        "\"${y#'$(decoy)'}\"",
        '${x:-"}"}',
        "${x:-\\}}",
        "${x:- #}",
        "${10}",
        "$((1 << 2))",
        "$[1+2]",
    ],
    *["$(((1) + (2)))", "$((2#1))", "@(a|b)", "!(a|+(b c))"],
]
PROSE = [
    "decoy",
    "it's (not) decoy)",
    'say "decoy',
    "\\$(decoy) \\`decoy\\`",
    "# decoy",
    "",
    " {end}",
    "{end}x",
    "$x $",
]
REDIRECTIONS = [">o", ">>o", "2>&1", "&>o", "&>>o", "<>o", ">|o", "3<&0", "4>&-", "> o", "{fd}>o"]
# What a mutation inserts.
FRAGMENTS = [
    *"'\"`\\(){}[]<>|&;#$!= \t\n-",
    *["\\\n", "$(", "${", "$((", "((", "))", "$'", "<(", "<<E", "<<-E", "\nE\n", "<<<", ";;", "&&", "[[ ", " ]]", "v["],
    *["v=(", "${x:-", "@(", " if ", " then ", " fi ", " do ", " case ", " in ", " esac ", " time ", " m0 ", "; m0;"],
]


class Generated(NamedTuple):
    script: str
    markers: set[str]


def generate(seed, *, for_shfmt=False):
    """A valid script. With `for_shfmt` it avoids the corners in which shfmt and bash disagree."""
    generator = Generator(random.Random(seed), for_shfmt)
    script = generator.script(depth=3)
    return Generated(script, generator.markers)


def mutate(script, seed):
    """The script after a few random edits, which often break it. It has no slash, so it writes only where it runs."""
    chance = random.Random(seed)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(script) + 1)
        end = start + chance.choice([0, 0, 0, 1, 1, 3])
        inserted = chance.choice(FRAGMENTS) if end == start or chance.random() < 0.3 else ""
        script = script[:start] + inserted + script[end:]
    return script.replace("/", "%")


class Generator:
    """Each method gives one construct. `depth` is how much further it may nest."""

    def __init__(self, chance, for_shfmt):
        self.chance = chance
        self.for_shfmt = for_shfmt
        self.markers = set()
        self.heredocs = 0

    def fill(self, depth, templates, bash_only=()):
        """Picks a template, and puts a construct in the place of each `«method»` in it."""
        template = self.chance.choice([*templates, *([] if self.for_shfmt else bash_only)])
        return re.sub(r"«(\w+)»", lambda hole: getattr(self, hole[1])(depth), template)

    def script(self, depth):
        """One or two statements, each with its terminator."""
        return "".join(self.statement(depth) for _ in range(self.chance.choice([1, 1, 2])))

    def statement(self, depth):
        if self.chance.random() < 0.15:
            return self.heredoc(depth)
        return self.pipelines(depth) + self.chance.choice(
            ["; ", "; ", " ;\t", "\n", "\n\n", " & ", " # it's; decoy)\n"]
        )

    def pipelines(self, depth):
        joined = ["«command» && «command»", "«command»||«command»", "«command» | «command»", "«command» |& «command»"]
        others = ["«command» &&\n«command»", "«command» | # decoy\n«command»", "! «command»", "time -p «command»"]
        if self.chance.random() < 0.7:
            return self.command(depth)
        return self.fill(depth, joined + others, ["«command» &\\\n& «command»", "! time ! «command»"])

    def command(self, depth):
        if depth <= 0 or self.chance.random() < 0.65:
            return self.simple(depth)
        return self.fill(depth - 1, ["«compound»", "«compound»", "«compound» «redirection»"])

    def compound(self, depth):
        templates = [
            "( «script»)",
            "( «pipelines»)",
            "{ «script»}",
            "if «script»then «script»fi",
            "if ! «simple»; then «script»elif «script»then «script»else «script»fi",
            "while «script»do «script»break; done",
            "until «script»do «script»break; done",
            "for v in a «word»; do «script»done",
            "for v\ndo «script»done",
            "for v in a; { «script»}",
            "for ((v = 0; v < 1«number»; v += 99)); do «script»done",
            "select v in «word»; do «script»break; done",
            "case «word» in a|b«word») «script» ;; (*) «script»esac",
            "case a in\n# decoy\na) «pipelines» ;& b) ;;& *) «script» ;;\nesac",
            "{ f() { «script»}; }",
            "{ function g { «script»}; }",
            "{ function h()\n( «script»); }",
            "{ coproc { «script»}; }",
            "{ coproc v { «script»}; }",
            "[[ -n a«expansion» && ( a < b«expansion» || ! a == @(a|b) ) ]]",
            '[[ a =~ ^(a|b c)+"«substitution»"$ ]]',
            "((v = 1«number» << 2))",
            "{ v=(a [2]=«expansion» # decoy\n b«expansion»); }",
            "{ declare -a v=(b«expansion») w=«word»; }",
        ]
        bash_only = [
            "((«marker» a) )",
            "((«marker»); «marker»)",
            "i\\\nf «script»then («marker») fi",
            "{ coproc «marker»; }",
        ]
        return self.fill(depth, templates, bash_only)

    def simple(self, depth):
        templates = [
            *["«marker»", "«marker» «word»", "«marker» «word»", "«marker» «word» \\\n «word»", "v=«word» «marker»"],
            *["«marker» «redirection» «word»", "«redirection» «marker»", "w+=«word» v= «marker» «word»"],
        ]
        return self.fill(depth, templates, ["v[1 + «number»1]=a", ">&-«marker»"])

    def plain_marker(self, depth):
        name = f"m{len(self.markers) + 1}"
        self.markers.add(name)
        return name

    def marker(self, depth):
        number = self.plain_marker(depth).removeprefix("m")
        spellings = ["m{}"] * 12 + ["'m{}'", 'm"{}"', "\\m{}", "m\\\n{}", "$'\\x6d'{}"]
        return self.chance.choice(spellings[:1] if self.for_shfmt else spellings).format(number)

    def redirection(self, depth):
        return self.fill(depth, [*REDIRECTIONS, "<<<«word»", "<<< «word»"])

    def word(self, depth):
        roll = self.chance.random()
        if roll < 0.5:
            return self.chance.choice(PLAIN_WORDS)
        return self.expansion(depth)

    def expansion(self, depth):
        if depth <= 0 or self.chance.random() < 0.4:
            return self.chance.choice(PARAMETERS)
        templates = [
            *["«substitution»", "«substitution»", '"a «substitution» b"', "a«substitution»'b'", "<(\n«script»)"],
            *[">(:; «script»)", "${x:-«substitution»}", '"${x:-"«substitution»"}"', "${y#«substitution»}"],
            *["${y/a/«substitution»}", "${y[0«number»]}", "${y:0«number»}", "$((1«number»))"],
        ]
        bash_only = [
            *["\"${x:-'$(«plain_marker»)'}\"", "${x:-<(«marker»)}", "$((«marker») )", "$((«marker»);(«marker»))"],
            *["@(a|$(«marker»))", "$\\\n(«marker»)"],
        ]
        return self.fill(depth - 1, templates, bash_only)

    def number(self, depth):
        """Something that may follow a digit in arithmetic."""
        return self.fill(depth, ["", "$(«marker»)", "$(«marker» ')')", "`«marker»`"])

    def substitution(self, depth):
        if self.chance.random() < 0.2:
            script = self.fill(depth, ["«marker»", "«marker» a; «marker»"]) if self.for_shfmt else self.script(depth)
            return "`" + re.sub(r"[\\`$]", r"\\\g<0>", script) + "`"
        # Bash 5.2 does not know a keyword that follows `$(time`.
        return self.fill(depth, ["$(«simple»)", "$(\n«script»)", "$(:; «pipelines»)"])

    def heredoc(self, depth):
        """A statement with a heredoc, up to the newline after its delimiter."""
        self.heredocs += 1
        end = f"E{self.heredocs}E"
        lines = [line.replace("{end}", end) for line in self.chance.choices(PROSE, k=self.chance.randrange(3))]
        if self.chance.random() < 0.5:
            delimiter = self.chance.choice([f"'{end}'", f'"{end}"', f"\\{end}"])
            lines.append(self.chance.choice(["$(decoy) `decoy`", "decoy $(", "decoy `"]))
        else:
            delimiter = end
            lines.append(self.fill(depth - 1, ["'$(«simple»)'", "${x:-$(«marker»)}", "`«marker»`"], [f"a\\\n{end}"]))
        text = "".join(f"{line}\n" for line in lines)
        rest = self.fill(0, ["", " | «marker»", " && «marker» 'a\nb'", "; «marker» # decoy"], [" $(:\n«marker»)"])
        marker = self.marker(depth)
        return self.chance.choice(
            [
                f"{marker} <<{delimiter}{rest}\n{text}{end}\n",
                f"{marker} <<- {delimiter}{rest}\n{text}\t{end}\n",
                f"{marker} <<F{end} 3<<{delimiter}{rest}\ndecoy\nF{end}\n{text}{end}\n",
            ]
        )
