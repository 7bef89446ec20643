"""The `known-secrets` actor, under the starter Hooks that use it. Every secret here is made up."""

import json
import os
import sqlite3

import pytest

from hookit_actors import AgentEnd, Catalog, Engine, Limits, SessionStart, ToolCall, ToolResult, UserPrompt
from hookit_actors.stock import History
from tests.support import hook

SECRET = "q7Lm2Xw9Rt4Vb8Nc"
USE = ["hookit/starter/hide-known-secrets", "hookit/starter/no-overwriting-secrets"]


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def open_session(engine, shop):
    def open_session(files=None, *, local=None, **options):
        for name, content in (files or {}).items():
            (shop / name).parent.mkdir(parents=True, exist_ok=True)
            (shop / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return engine.session(Catalog.from_dict({"use": USE, "local": local or {}}), cwd=shop, **options)

    return open_session


def shown(session, text):
    outcome = session.evaluate(ToolResult("bash", {"command": "make"}, text))
    return text if outcome.passed else outcome.native.patch.content[0]["text"]


@pytest.mark.parametrize(
    "name", ["OVEN_KEY", "GH_TOKEN", "SECRET", "PGPASSWORD", "db_pass", "apiKey", "SECRET_KEY_BASE", "API_KEY_2"]
)
def test_a_value_is_secret_by_the_last_word_of_its_name(open_session, name):
    assert shown(open_session(env={name: SECRET}), f"+ a={SECRET} b") == "+ a=[redacted] b"


@pytest.mark.parametrize("name", ["TOKEN_URL", "TOKENIZER", "NEXT_PUBLIC_MAP_KEY", "MONKEY", "KEYBOARD"])
def test_other_names_do_not_count(open_session, name):
    assert shown(open_session(env={name: SECRET}), SECRET) == SECRET


@pytest.mark.parametrize(
    "content",
    [
        f"A_KEY={SECRET}",
        f"export A_KEY='{SECRET}' # the oven's\n",
        f'\ufeffA_KEY = "{SECRET}"\r\nB=1\r\n',
        f"not a line of it\nA_KEY={SECRET}\nA_KEY=replaced-by-a-later-one\n",
        f"# A_KEY={SECRET}\n",
        f'A_KEY="-----BEGIN KEY-----\n{SECRET}\n-----END KEY-----"\n',
        f"DATABASE_URL=postgres://me:{SECRET}@db/shop\n",
        f"DATABASE_URL=jdbc:postgresql://db/shop?user=me&password={SECRET}&ssl=true\n",
        f"DATABASE=me:{SECRET}@tcp(db:3306)/shop\n",
        f"DATABASE=Server=db;Password={SECRET};Encrypt=true\n",
        f"API_KEYS={SECRET}\n",
        f"REPUBLIC_API_KEY={SECRET}\n",
        f"# caf\xe9\nA_KEY={SECRET}\n".encode("latin-1"),
    ],
)
def test_env_files_are_read_as_people_write_them(open_session, content):
    assert shown(open_session({".env": content}), f"<{SECRET}>") == "<[redacted]>"


def test_a_password_with_a_slash_is_known_and_a_port_is_none(open_session):
    session = open_session(env={"DB": f"postgres://me:a/{SECRET}@db", "NPM": "http://mirror:4873/packages/of/@scope"})
    assert shown(session, f"a/{SECRET} 4873/packages/of/") == "[redacted] 4873/packages/of/"


def test_a_variable_in_a_ports_place_is_no_password(open_session):
    session = open_session(env={"CALLBACK": "http://localhost:${PORT}/users/admin@example.com"})
    assert shown(session, "${PORT}/users/admin") == "${PORT}/users/admin"


def test_files_count_down_to_three_folders_deep(open_session):
    places = [".env.local", "a/b/c/prod.env", "a/b/c/d/.env", "node_modules/a/.env"]
    session = open_session({place: f"A_KEY={SECRET}{number}" for number, place in enumerate(places)})
    assert [SECRET in shown(session, f"{SECRET}{number}") for number in range(4)] == [False, False, True, True]


def test_a_password_in_a_url_is_known_decoded_too(open_session):
    session = open_session(env={"DATABASE_URL": "postgres://me:long%40pass%2Fword@db/shop"})
    assert shown(session, "me:long%40pass%2Fword@db long@pass/word") == "me:[redacted]@db [redacted]"


def test_short_values_paths_and_those_of_a_template_are_left_alone(open_session):
    values = ["postgres", "config/signing.pem", "change-me-before-use"]
    env_file = "".join(f"A{number}_KEY={value}\n" for number, value in enumerate(values))
    session = open_session({".env": env_file, "config/signing.pem": "", ".example.env": f"B_KEY={values[2]}"})
    assert [shown(session, value) for value in values] == values


def test_a_value_is_found_in_its_json_spelling(open_session):
    value = 'q7"Lm2\\Xw9\xe9Rt4Vb8'
    session = open_session(env={"A_KEY": value})
    assert json.loads(shown(session, json.dumps({"key": value, "rest": "\n" * 500})))["key"] == "[redacted]"


def test_a_value_stays_known_for_its_session_alone(open_session, shop):
    session = open_session({".env": f"A_KEY={SECRET}"})
    (shop / ".env").rename(shop / "notes.txt")
    assert [shown(each, SECRET) for each in (session, open_session())] == ["[redacted]", SECRET]


def test_a_file_that_the_call_itself_made_or_changed_counts(open_session, shop):
    session = open_session()
    (shop / "web").mkdir()
    for value in (f"{SECRET}1", f"{SECRET}2"):
        (shop / "web/.env").write_text(f"A_KEY={value}")
        assert shown(session, value) == "[redacted]"


def test_a_named_pipe_holds_nothing_up(open_session, shop):
    os.mkfifo(shop / ".env")
    assert shown(open_session(env={"A_KEY": SECRET}), SECRET) == "[redacted]"


def test_what_hooks_show_is_cleaned_from_the_first_event_on(open_session):
    local = {
        "tests": hook("echo bad $A_KEY; false", event="agent_end", showOutput=True),
        "intro": hook("echo bad $A_KEY", event="session_start", output="context"),
    }
    for event in (AgentEnd(), SessionStart("new")):
        told = json.dumps(open_session(local=local, env={"A_KEY": SECRET}).evaluate(event).to_dict())
        assert ("bad [redacted]" in told, SECRET in told) == (True, False)


def test_neither_the_history_nor_the_state_file_holds_a_value(shop, tmp_path):
    (shop / ".env").write_text(f"A_KEY={SECRET}")
    history = tmp_path / "history.sqlite"
    with Engine(observers=[lambda: History(history)], state=tmp_path / "state.sqlite") as engine:
        guard = hook("false", event="user_prompt")
        session = engine.session(Catalog.from_dict({"use": USE, "local": {"guard": guard}}), cwd=shop, id="a")
        session.evaluate(UserPrompt(f"try {SECRET}"))
        session.evaluate(ToolResult("bash", {"command": f"bake {SECRET}"}, SECRET))
    assert "bake [redacted]" in "".join(sqlite3.connect(history).iterdump())
    assert [path for path in tmp_path.glob("*.sqlite*") if SECRET.encode() in path.read_bytes()] == []


def test_the_mark_is_not_written_into_a_file_that_holds_a_secret(open_session):
    files = {".env": f"A_KEY={SECRET}", "a.ini": f"key={SECRET}\nport=1\n", "test.py": f"'{SECRET}' is [redacted]"}
    session = open_session(files | {"notes.md": "plain"})
    stopped = [
        ToolCall("write", {"path": "a.ini", "content": "key=[redacted]\nport=2\n"}),
        ToolCall("edit", {"path": "a.ini", "edits": [{"oldText": "port=1", "newText": "old=[redacted]"}]}),
        ToolCall("bash", {"command": "cat > .env <<E\nA_KEY=[redacted]\nE"}),
        ToolCall("write", {"path": "test.py", "content": "'[redacted]' is [redacted]"}),
    ]
    free = [
        ToolCall("write", {"path": "notes.md", "content": "It shows [redacted]."}),
        ToolCall("edit", {"path": "test.py", "edits": [{"oldText": "is [redacted]", "newText": "== [redacted]"}]}),
    ]
    assert [call for call in stopped + free if session.evaluate(call).passed] == free


def test_it_does_nothing_in_a_data_only_session(open_session):
    session = open_session({".env": f"A_KEY={SECRET}"}, env={"B_KEY": SECRET}, limits=Limits(shell=False, actors=[]))
    assert shown(session, SECRET) == SECRET
