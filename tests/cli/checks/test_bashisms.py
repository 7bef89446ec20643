"""What `hookit check` finds in a Hook's commands that only bash understands."""

from pathlib import Path

from tests.cli.kit import findings_in, warned
from tests.support import hook

BASHISMS = {
    "test -f absent &>/dev/null": "&>",
    "ls &>>log": "&>>",
    "ls >&log": ">&log",
    "ls 10>log": "descriptor 10",
    'grep x <<<"$PI_CWD"': "<<<",
    "echo x >/dev/tcp/localhost/1": "/dev/tcp",
    '[ "$PI_TOOL_NAME" == bash ]': "== in a test",
    'if test "$(pwd)" == /; then :; fi': "== in a test",
    '[ "$a" =~ x ]': "=~",
    "[ ! -v CI ]": "-v in a test",
    "while [[ -e x ]]; do :; done": "[[ ]]",
    "(( PI_CONTEXT_TOKENS > 5 ))": "(( ))",
    "echo $((2**3))": "**",
    "grep -q $'\\t' x": "$'…'",
    "IFS=$'\\n'": "$'…'",
    "ls *.{js,ts}": "braces",
    "for i in {1..3}; do :; done": "braces",
    'echo "${a//x/y}"': "${a//x/y}",
    'echo "$(echo ${a:0:3})"': "${a:0:3}",
    "echo ${a,,}": "${a,,}",
    "echo ${!a}": "${!a}",
    "a=(1 2)": "array",
    "a+=x": "+=",
    "cat <(ls)": "<(…)",
    "cat <<EOF\n$RANDOM\nEOF": "$RANDOM",
    '[ "$EUID" = 0 ]': "$EUID",
    "source /dev/null": "write . instead",
    "let a=1": "let",
    "echo -e 'a\\n'": "echo -e",
    "set -euo pipefail; ls": "pipefail",
    "trap 'exit 1' ERR": "ERR",
    "read -r -d '' a": "read",
    "printf -v a x": "printf -v",
}
SOUND = [
    "echo 'a &> b; [[ c ]]' \"[ a == b ] <<< {a,b} $'x'\" # source x",
    "bash -c '[[ a == b ]] &>/dev/null; source x'",
    "grep -q 'a$' x; echo \"$\" \\$'a'",
    "ls >/dev/null 2>&1 & wait; ls >&2; ls 2>&-",
    '[ "$a" = == ] || [ == = "$a" ] || [ "$a" = -v ]',
    "awk '$1 == 2' x | grep -v y",
    'echo "${a:-x}" "${a#*/}" "${a%%.*}" "${#a}" "${a:+/}" "${UID:-0}" $((a == 1)) "$@"',
    "SECONDS=3; sleep $SECONDS",
    "find . -exec ls {} +; echo HEAD@{1}",
    "cat <<'EOF'\nno-such-program ${a//x/y}\nEOF",
    "f() { local a; read -r a; }; f",
    "cd x; umask 077; : ; export A=1; exit",
    "command -v no-such-program >/dev/null || exit 0; no-such-program",
    "if which no-such-program; then no-such-program; fi",
    "[ ! -x ./absent.sh ] || ./absent.sh",
    "echo true >made.sh; sh made.sh",
    "cd tools && ./absent.sh",
    "PATH=./bin:$PATH no-such-program",
    'export PATH="$HOME/bin"; no-such-program',
    'eval "$SETUP"; no-such-program',
    '"$EDITOR" x; ./scripts/*.sh; sh -c absent.sh; sh "$SCRIPT"',
]


def script(path, text, mode=0o755):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())
    Path(path).chmod(mode)


def test_bash_syntax():
    assert warned("shell-syntax", [(hook(command), words) for command, words in BASHISMS.items()]) == []


def test_no_false_alarm():
    script("fine.sh", "#!/usr/bin/env sh\ntrue\n")
    script("read.sh", "true\n", 0o644)
    script("windows.py", "print()\r\n", 0o644)
    others = [
        hook("no-such-program", when="command -v no-such-program"),
        hook('./fine.sh; "$PI_CWD"/fine.sh; sh read.sh; . ./read.sh'),
        hook("python3 windows.py", when="command -v python3"),
    ]
    assert findings_in(*map(hook, SOUND), *others) == []
