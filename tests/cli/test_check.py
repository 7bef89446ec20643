"""`hookit check` and `hookit list`."""

import json
from pathlib import Path

import pytest

from hookit_actors.hosts.agents._table import tool_names
from tests.cli.kit import FILE, findings, findings_in, reported, said, warned
from tests.support import hook, write_catalog


@pytest.mark.parametrize(
    ("entry", "kind", "words"),
    [
        ({"description": "", "preset": ["local/gone"]}, "dangling", '"local/gone" is not in the Catalog'),
        (hook(default=False), "not-enabled", "nothing enables it"),
        (hook(filter={"toolName": "^Bash$"}), "dead-filter", 'did you mean "^bash$"'),
        (hook(filter={"toolName": "Write"}), "dead-filter", 'did you mean "^write$"'),
        (hook(filter={"toolName": "^run_shell_command$"}), "dead-filter", 'did you mean "^bash$"'),
        (hook(filter={"toolName": "^WebFech$"}), "dead-filter", "matches no known tool"),
        (hook(filter={"comand": "x"}), "dead-filter", 'did you mean "command"'),
        (hook(filter={"toolName": "^read$", "command": "x"}), "dead-filter", "not a field of read"),
        (hook(filter={"command": "x", "path": "y"}), "dead-filter", "no known tool has all"),
        (hook(filter={"command": "\bgit"}), "dead-filter", "backspace"),
        (hook(filter={"command": []}), "dead-filter", "empty list"),
        (hook(event="turn_end", filter={"turnIndex": "1"}), "dead-filter", "the field is a number"),
        (hook(event="session_before_fork", filter={"position": "after"}), "dead-filter", "none of before, at"),
        (hook(event="hook_result", filter={"hookRef": "nobody"}), "dead-filter", "matches no Hook"),
        (hook(filter={"command": "^(a+)+$"}), "runaway", "takes over 1 s"),
        (hook("if true; then"), "shell-syntax", "shell: "),
        (hook(when="echo 'open"), "shell-syntax", "when: "),
        (hook("[[ -e x ]]"), "shell-syntax", "[[ ]]"),
    ],
)
@pytest.mark.slow
def test_warnings(entry, kind, words):
    (finding,) = findings(a=entry)
    assert finding.startswith(f"{kind}: h.json: local/a: ")
    assert words in finding


def test_sound_hooks_get_no_warning_and_none_is_run():
    entries = {
        "a": hook("touch ran", when="touch ran", filter={"toolName": ["^edit$"], "edits.3.newText": ".*\\.env"}),
        "b": hook(filter={"toolName": "^deploy$", "target": "prod"}, default=False),
        "c": hook(filter={"command": "curl.*\\|.*sh", "timeout": 5}),
        "set": {"description": "", "preset": ["local/b"], "default": True},
    }
    assert findings("--strict", "--tool", "deploy", **entries) == []
    assert not Path("ran").exists()


def test_every_agents_tools_are_known():
    entries = {name: hook(filter={"toolName": f"^{name}$"}) for name in tool_names()}
    entries["any-fetch"] = hook(filter={"toolName": "(?i:fetch)$", "prompt": "x"})
    entries["fetch-or-bash"] = hook(filter={"toolName": "^(bash|WebFetch)$", "prompt": "x"})
    entries["by-url"] = hook(filter={"url": "^http:"})
    assert ("WebFetch" in entries, findings("--strict", **entries)) == (True, [])


def test_errors_and_warnings_come_together():
    found = findings(status=2, a=hook(event="tool_cal"), b=hook(None, actor="budgit"), c=hook(default=False))
    assert [each.partition(":")[0] for each in found] == ["catalog", "catalog", "not-enabled"]
    assert "budget" in found[1]


def test_strict_fails_on_a_warning():
    assert len(findings("--strict", status=1, a=hook(default=False))) == 1


def test_portable_names_each_field_of_ours():
    entries = {
        "a": hook(event="agent_end", timeout=9, showOutput=True, stdin=True, retries=2),
        "b": hook(None, actor="budget", **{"with": {"max": 1}}),
        "c": hook(when="true", action={"type": "interrupt", "outcome": "block"}),
    }
    assert findings(**entries) == []
    fields = [each.split(": ")[3] for each in findings("--portable", status=1, **entries)]
    assert fields == ["timeout", "showOutput", "stdin", "retries", "actor", "with"]
    assert findings("--portable", c=entries["c"]) == []
    Path("h.json").write_text("// mine\n" + Path("h.json").read_text())
    assert "no comments" in said("check", "--config", "h.json", "--portable", status=1)


def test_it_reads_the_project_file_as_it_is_and_tells_of_an_unapproved_change():
    write_catalog(FILE, a=hook())
    said("trust", "--yes")
    assert reported("check") == {"findings": []}
    write_catalog(FILE, a=hook(default=False))
    assert [each["kind"] for each in reported("check")["findings"]] == ["unapproved", "not-enabled"]


@pytest.mark.parametrize("command", ["check", "explain", "test", "list", "run"])
def test_a_flat_file_given_as_config_is_called_that(command):
    Path("flat.json").write_text(json.dumps({"a": hook()}))
    assert "--source OWNER/REPO=PATH" in said(command, "--config", "flat.json", status=2)


def test_a_repository_is_checked_in_place(repository):
    repo = repository("acme/policies")
    members = ["acme/policies/a", "acme/policies/gone", "other/repo/b"]
    repo.publish(a=hook(default=False), set={"description": "", "preset": members})
    source = ("--source", f"acme/policies={repo.path}")
    (finding,) = reported("check", *source)["findings"]
    assert "acme/policies/gone" in finding["message"]
    repo.publish("deep/more.json", a=hook())
    assert "is also in" in said("check", *source, status=2)


@pytest.mark.slow
def test_list_tells_where_each_comes_from_and_why_it_is_enabled(agent_dir, project):
    home = write_catalog(agent_dir / "hookit.json", a=hook(), b=hook(default=False), c=hook())
    write_catalog(
        FILE, c=hook(default=False), set={"description": "", "preset": ["local/a", "local/b"], "default": True}
    )
    assert "hookit trust" in said("list")
    said("trust", "--yes")
    entries = reported("list")["entries"]
    assert [(each["ref"], each["file"], each["enabledBy"], each.get("replaces")) for each in entries] == [
        ("local/a", str(home), ["default", "local/set"], None),
        ("local/b", str(home), ["local/set"], None),
        ("local/c", str(project / FILE), [], str(home)),
        ("local/set", str(project / FILE), ["default"], None),
    ]
    assert "enabled by local/set" in said("list")
    assert "2 of 3 Hooks enabled" in said("list")


def test_a_filter_on_what_the_event_never_shows():
    hooks = [
        (hook(event="tool_result", filter={"content": "KEY"}), "never its result"),
        (hook(event="tool_result", filter={"toolName": "^(read|write)$", "content.0.text": "KEY"}), "never its result"),
        (hook(event="tool_result", filter={"toolName": "^mcp__", "isError": True}), "$PI_TOOL_IS_ERROR"),
        (hook(filter={"toolName": "^(write|edit)$", "content": "KEY"}), "so edit is never matched"),
        (hook(event="session_start", filter={"reason": "startup"}), "none of new, resume, compact"),
        (hook(event="user_prompt", filter={"text": "KEY"}), "not a field of user_prompt"),
    ]
    assert warned("dead-filter", hooks) == []
    sound = [
        hook(event="tool_result", filter={"toolName": "^write$", "content": "KEY"}),
        hook(filter={"content": "KEY"}),
        hook(filter={"toolName": "^(?!read$)", "command": "x"}),
        hook(filter={"toolName": "^mcp__github__", "repo": "x"}),
        hook(filter={"toolName": "^(write|edit|apply_patch)$", "path": "x"}),
        hook(event="user_prompt", filter={"prompt": "KEY"}),
        hook(event="session_before_compact", filter={"reason": "auto"}),
    ]
    assert findings_in(*sound) == []


def test_members_of_a_published_preset_that_can_never_resolve(repository):
    repo = repository("acme/policies")
    wrong = ["local/a", "acme/polices/a", "Acme/Policies/b", "acme/policy/a"]
    elsewhere = ["acme/policies-js/b", "acme/rules/a", "other/repo/a"]
    repo.publish(a=hook(), set={"description": "", "preset": [*wrong, *elsewhere]})
    found = reported("check", "--source", f"acme/policies={repo.path}", "--strict", status=1)["findings"]
    assert [each["message"].split('"')[1] for each in found] == wrong
    assert all('"acme/policies/' in each["message"] for each in found)


def test_an_excluded_hook_is_no_oversight_but_an_unknown_exclusion_is():
    entries = {"a": hook("no-such-program"), "b": hook(default=False)}
    entries["set"] = {"description": "", "preset": ["local/b"], "default": True}
    Path("h.json").write_text(json.dumps({"exclude": ["local/a", "local/set", "local/gone"], "local": entries}))
    found = reported("check", "--config", "h.json", "--portable", status=1)["findings"]
    assert [each["kind"] for each in found] == ["portable", "exclude"]
    assert "exclude: HooKit has no such key" in found[0]["message"]
    assert "local/gone" in found[1]["message"]


def test_managed_files(tmp_path, agent_dir, monkeypatch):
    def kinds(*arguments, **options):
        return [each["kind"] for each in reported("check", *arguments, **options)["findings"]]

    managed = write_catalog(tmp_path / "managed/a.json", a=hook("no-such-program"))
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(managed.parent))
    reaction = hook(event="hook_result", filter={"hookRef": "local/a"})
    own = write_catalog(agent_dir / "hookit.json", a=hook(), b=reaction)
    assert kinds() == ["managed", "cannot-run"]
    assert kinds("--config", own) == ["managed"]
    assert kinds("--config", managed) == ["cannot-run"]
    managed.write_text("{")
    assert kinds(status=2) == ["catalog"]
