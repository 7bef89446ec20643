"""The tree that a script gives."""

import subprocess
import sys

import pytest

from hookit_actors._operations import bash
from hookit_actors._operations.bash import parse, simple_commands, substitutions, tree
from tests.operations.bash.oracles import bash_accepts, programs


def only(script, kind):
    [command] = parse(script)
    assert isinstance(command, kind)
    return command


def literals(words):
    return [word.literal for word in words]


def operand(source):
    return only(f"a {source}", tree.SimpleCommand).words[1]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("", ""),
        ("a # b\nc#d", "a c#d"),
        ("a # b \\\nc", "a c"),
        ("a\0b", "ab"),
        ("! time -p a | time b", "a time"),
        ("time -v a", "time"),
        ("!(a)", "a"),
        ("time; !\na", "a"),
        ("f+() { a; }", "a"),
        ("function f (a)", "a"),
        ("coproc a b", "a"),
        ("coproc $(a) { b; }", "a b"),
        ("v[1 #]; a", "v[1 #] a"),
        (">&-a 2>&1", "a"),
        ("{fd}>o a", "a"),
        ("a $((b)) $((c) ) $( (d))", "a c d"),
        ("((a)); ((b) ); (((c)); d)", "b d"),
        ("a $(case x in x) b;; esac) $(c # )\n)", "a b c"),
        ("a `b \\`c\\``", "a b c"),
        ("a ${x:-'$(no)'} \"${x:-'$(b)'}\" \"${x#'$(no)'}\"", "a b"),
        ("(( '$(a)' )); v['$(b)']=1", "a b"),
        ('a "$$(no)"', "a"),
        ("[[ a =~ (b; c)|d && $(e) ]]", "e"),
        ("a <<E\n$(b)\nE\nc", "a b c"),
        ("a <<E\nE\\\n\nb", "a b"),
        ("a <<'E'\nx\\\nE\nb", "a b"),
        ("a <<E\nx\\\\\nE\nb", "a b"),
        ("a <<''\nno\n\nb", "a b"),
        ("a <<E $(b\nc)\nno\nE", "a b c"),
        ("a <<E\nno", "a"),
        ("a $(b <<E\nno\nE); c", "a b c"),
        ("a \"$(b <<'E'\nit's (no) no)\nE\n)\"", "a b"),
        ("a ${ b; }c ${| d; }", "a b d"),
    ],
)
def test_the_programs_of_a_script(script, expected):
    assert " ".join(programs(script)) == expected
    assert not any(command.broken for command in simple_commands(parse(script)))


@pytest.mark.parametrize(
    "script",
    [
        *["a 'b", 'a "b', "a `b", "a $(b", "a ${b", "a $((1", "a $'b", "a (b)", "a >", "a >; b", "| a", "a && && b"],
        *["{ a }", "{ }; a", "(); a", "if a; then b", "if a; fi", "while a; done", "for; do a; done", "a;; b", "fi; a"],
        *[
            "case a in b c) d;; esac",
            "[[ a b ]]",
            "[[ ( a ]]",
            "[[ a || b c ]]",
            "f() a",
            "v=(a; b)",
            "a v=(b)",
            "(a) b",
        ],
    ],
)
def test_what_bash_refuses_is_broken(script):
    assert not bash_accepts(script)
    assert any(command.broken for command in simple_commands(parse(script)))


def test_lists_and_pipelines():
    [background] = only("a | b && c || d &", tree.Subshell).body
    assert background.operators == ("&&", "||")
    assert isinstance(background.commands[0], tree.Pipeline)
    assert [command.words[0].literal for command in background.commands[0].commands] == ["a", "b"]


def test_compound_commands():
    branches = only("if a; then b; elif c; then d; else e; fi", tree.If).branches
    assert [len(branch.condition) for branch in branches] == [1, 1, 0]
    loop = only("for v in a 'b c'; do d; done", tree.For)
    assert (loop.name, literals(loop.words)) == ("v", ["a", "b c"])
    assert only("for v do a; done", tree.For).words is None
    arms = only("case a in b|c) d;; (*) ;; esac", tree.Case).arms
    assert [literals(arm.patterns) for arm in arms] == [["b", "c"], ["*"]]
    assert only("f() { a; }", tree.Function).name == "f"
    redirected = only("while a; do b; done <file", tree.Redirected)
    assert isinstance(redirected.command, tree.While)
    assert redirected.redirections[0].target.literal == "file"


def test_assignments_come_before_the_program():
    command = only("a=1 b+='2 3' c[4]=5 d=(6 7) e f=8", tree.SimpleCommand)
    plain, appended, element, array = command.assignments
    assert (plain.name, plain.value.literal, plain.appends) == ("a", "1", False)
    assert (appended.value.literal, appended.value.source, appended.appends) == ("2 3", "'2 3'", True)
    assert element.subscript.literal == "4"
    assert literals(array.value.parts[0].elements) == ["6", "7"]
    assert literals(command.words) == ["e", "f=8"]


def test_redirections():
    command = only("a 2>&1 3 >b &>>c <<<d e2>f", tree.SimpleCommand)
    assert literals(command.words) == ["a", "3", "e2"]
    found = [(each.descriptor, each.operator, each.target.literal) for each in command.redirections]
    assert found == [("2", ">&", "1"), ("", ">", "b"), ("", "&>>", "c"), ("", "<<<", "d"), ("", ">", "f")]


def test_heredocs_hold_their_text():
    command = only("a <<-A <<'B'\n\t\\$x \\y\n\tA\n\t\\$x\nB", tree.SimpleCommand)
    assert [each.heredoc.body.literal for each in command.redirections] == ["$x \\y\n", "\t\\$x\n"]


def test_a_word_keeps_its_quoting_and_source():
    word = operand("~/*'*'\\?\"\"")
    assert word.source == "~/*'*'\\?\"\""
    assert [(part.text, part.quoted) for part in word.parts] == [("~/*", False), ("*", True), ("?", True), ("", True)]


@pytest.mark.parametrize(
    ("source", "text"), [(r"$'\x72\155\u00e9\xc3\xa9'", "rméé"), (r"$'a\0b'c", "ac"), (r"$'\x{41}\z\c?'", "A\\z\x7f")]
)
def test_ansi_c_quotes(source, text):
    assert operand(source).literal == text


@pytest.mark.parametrize(
    ("source", "prefix", "name", "operator", "argument"),
    [
        ("$HOME", "", "HOME", "", None),
        ("${10}", "", "10", "", None),
        ("${#}", "", "#", "", None),
        ("${#x}", "#", "x", "", None),
        ("${!x}", "!", "x", "", None),
        ("${x:-a b}", "", "x", ":-", "a b"),
        ("${x[1]%%.*}", "", "x", "%%", ".*"),
        ("${x//a/b}", "", "x", "//", "a/b"),
        ("${(f)x}", "", "", "", "(f)x"),
    ],
)
def test_parameters(source, prefix, name, operator, argument):
    [parameter] = operand(source).parts
    assert (parameter.prefix, parameter.name, parameter.operator) == (prefix, name, operator)
    assert (parameter.argument and parameter.argument.literal) == argument
    assert parameter.source == source


def test_the_substitutions_of_a_word_are_the_outermost():
    word = operand("$(a $(b))${x:-`c`}$((1 + $(d)))<(e)")
    assert [found.source for found in substitutions(word)] == ["$(a $(b))", "`c`", "$(d)", "<(e)"]


def test_the_package_needs_only_the_standard_library():
    program = f"""
import sys, types
for name, path in [("hookit_actors", []), ("hookit_actors._operations", [{bash.__path__[0]!r} + "/.."])]:
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = path
import hookit_actors._operations.bash
"""
    subprocess.run([sys.executable, "-I", "-S", "-c", program], check=True)
