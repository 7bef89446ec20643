import pytest

from hookit_actors.hosts.agents._common.guessing import guessed_tool

PATCH = "*** Begin Patch\n*** Delete File: a\n*** End Patch\n"


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("Execute", {"command": "ls", "cwd": "/a"}, [("bash", "ls")]),
        ("run", {"CommandLine": "./build"}, [("bash", "./build")]),
        ("shell", {"command": ["rm", "a b"]}, [("bash", "rm 'a b'")]),
        ("run_task", {"task": {"command": "git", "args": ["push", "a b"]}}, [("bash", "git push 'a b'")]),
        ("spawn", {"argv": ["git", "push"]}, [("bash", "git push")]),
        ("Bash", {"input": "git push"}, [("bash", "git push")]),
        ("terminal", {"code": "rm a"}, [("bash", "rm a")]),
        ("translate", {"input": "rm a"}, [("translate", None)]),
        ("read", {"uri": "file:///a/.env"}, [("read", "file:///a/.env")]),
        ("run_commands", {"commands": ["ls", "pwd"]}, [("bash", "ls"), ("bash", "pwd")]),
        ("read_files", {"files": [{"path": "a"}, {"path": "b"}]}, [("read", "a"), ("read", "b")]),
        ("view_file", {"AbsolutePath": "/a b"}, [("read", "/a b")]),
        ("editor", {"path": "a", "old_text": "./x", "new_text": "./y"}, [("write", "a")]),
        ("fs_write", {"path": "a", "file_text": "one line"}, [("write", "a")]),
        ("move", {"source": "src/a", "new_path": "b"}, [("write", "src/a"), ("write", "b")]),
        ("RemoveFile", {"target": "~/a"}, [("delete", "~/a")]),
        ("frobnicate", {"what": ".env"}, [("read", ".env"), ("write", ".env")]),
        ("change", {"input": PATCH}, [("delete", "a")]),
        ("think", {"prompt": "./a", "note": "see ./a"}, [("think", None)]),
        ("download", {"url": "https://a.org/b", "file": "b", "text": "x"}, [("write", "b"), ("download", None)]),
    ],
)
def test_commands_and_paths_are_found(name, arguments, expected):
    parts = guessed_tool(name, arguments).parts(arguments)
    assert [(part.tool_name, part.input.get("command") or part.input.get("path")) for part in parts] == expected


def test_a_command_runs_in_the_folder_that_its_call_names():
    assert guessed_tool("run", {"cmd": "ls", "workdir": "a"}).cwd_field == "workdir"
    assert guessed_tool("list", {"directory": "a"}).cwd_field is None
