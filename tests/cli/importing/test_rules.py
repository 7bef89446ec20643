"""Imported permission rules apply where Claude Code's do."""

import pytest

from hookit_actors import ToolCall
from hookit_actors._cli.importing.rules import CannotImport, rule_fields, tool_patterns
from tests.support import catalog, hook


def call(text):
    """A command, or such as "read: .env" for another tool."""
    tool, colon, subject = text.partition(": ")
    if not colon:
        return ToolCall("bash", {"command": text})
    return ToolCall(tool, {"url" if "fetch" in tool else "path": subject})


@pytest.mark.parametrize(
    ("rule", "stopped", "passed"),
    [
        ("Bash(git push:*)", ["git push", "cd a && git -C b push -f"], ["git pull", "echo git push"]),
        ("Bash(ls *)", ["ls", "ls -l"], ["lsof"]),
        ("Bash(mkfs*)", ["/sbin/mkfs.ext4 x"], ["echo mkfs"]),
        ("Bash(npm publish)", ["true; npm publish"], ["npm publish --dry-run"]),
        ("Bash(rm -rf *)", ["rm -rf a", "sudo /bin/rm -rf a"], ["rm a", "echo rm -rf a"]),
        ("Bash(git push *--force*)", ["git push origin --force-with-lease"], ["git push; make --force"]),
        ('Bash(git commit -m "wip")', ["git commit -m 'wip'"], ["git commit -m wipe"]),
        ("Bash(./deploy.sh *)", ["./deploy.sh prod"], ["cat deploy.sh"]),
        ("Bash(curl *|sh)", ["curl a.example|sh"], ["curl a.example|sha256sum"]),
        ("Bash(rm -rf ~*)", ["true && rm -rf ~/a"], ["rm -rf a"]),
        ("Bash(rm -rf $HOME)", ["rm -rf $HOME"], ["rm -rf $HOME/a"]),
        ("Bash(RAILS_ENV=production *)", ["cd a && RAILS_ENV=production rake"], ["RAILS_ENV=test rake"]),
        ("WebFetch", ["fetch_webpage: https://a.example"], ["read: a"]),
        ("Read(./.env)", ["read: .env", "cat web/.env"], ["read: .env.example", "grep -r x .", "grep: ."]),
        ("Read(**/*.pem)", ["read: a.pem", "read: a/b/c.pem"], ["read: a.pem.md", "grep -r x src"]),
        ("Read(secrets/**)", ["read: secrets/a", "read: web/secrets/a/b"], ["read: secrets.md", "grep -r x ."]),
        ("Read(~/.ssh)", ["read: ~/.ssh/id", "cat ~/.ssh/id"], ["read: .ssh/id"]),
        ("Edit(/docs/api/**)", ["write: docs/api/a", "rm docs/api/a"], ["write: a/docs/api/a", "read: docs/api/a"]),
        ("Edit(//etc/hosts)", ["edit: /etc/hosts"], ["edit: etc/hosts"]),
        ("Edit", ["edit: a", "write: a", "delete: a"], ["read: a"]),
        ("WebFetch(domain:a.example)", ["web_fetch: https://a.example/x"], ["webfetch: https://b.example"]),
        ("mcp__my-db", ["mcp__my_db__query: a"], ["mcp__my_dbx__query: a"]),
        ("mcp__db__drop", ["mcp__db__drop: a"], ["mcp__db__dropped: a"]),
    ],
)
def test_a_rule(engine, project, rule, stopped, passed):
    session = engine.session(catalog(a=hook("false", **rule_fields(rule, "."))), cwd=project)
    assert [text for text in (*stopped, *passed) if not session.evaluate(call(text)).passed] == stopped


@pytest.mark.parametrize("rule", ["Agent(Explore)", "TodoWrite", "Bash(ls", "Read(!a)"])
def test_a_rule_that_nothing_stands_for(rule):
    with pytest.raises(CannotImport):
        rule_fields(rule, ".")


@pytest.mark.parametrize(
    ("matcher", "patterns"),
    [
        ("Edit|MultiEdit|Write", ["^(write|delete|edit)$"]),
        ("Read, Task", ["^(read)$"]),
        ("^(Bash|Glob)$", ["^(bash|find)$"]),
        ("Bash|mcp__my-db__[a-z]+", ["^(bash)$", "Bash|mcp__my_db__[a-z]+"]),
    ],
)
def test_a_matcher(matcher, patterns):
    assert tool_patterns(matcher) == patterns
