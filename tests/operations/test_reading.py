"""What calls are read as, with no disk."""

import pickle
import subprocess
import sys

import pytest

from hookit_actors._operations.bash.limits import ScriptTooComplex
from tests.operations.kit import HERE, effects, read


def commands(script):
    return [" ".join(operation.words) for operation in read(script) if operation.words]


@pytest.mark.parametrize(
    "script",
    [
        "a && (b || { c | rm x; })",
        "if a; then b; elif c; then d; else rm x; fi",
        "case $(rm x) in a) b;; esac",
        "case a in b) c;; *) rm x;; esac",
        "while rm x; do a; done",
        "for a in $(rm x); do b; done",
        "[[ -n $(rm x) ]]",
        "a=($(rm x))",
        "a[$(rm x)]=1",
        "echo $((1 + $(rm x)))",
        "a > >(rm x)",
        "{ a; } > $(rm x)",
        "f() { rm x; }",
        'f() { rm "$1"; }; f x',
        "sudo -u me -- env -i A=1 nice -n 5 timeout -s KILL 9 rm x",
        "env -S 'rm x'",
        "command -p rm x",
        "bash -eo pipefail +x -c 'rm x'",
        "sh -c 'rm \"$1\"' _ x",
        "su me -c 'rm x'",
        "eval rm '\"x\"'",
        "trap 'rm x' EXIT",
        "echo 'rm x' | sh",
        "echo -e 'a\\nrm x' | sudo bash -s",
        "printf 'rm %s\\n' y x | sh",
        "(echo a; echo rm x) | sh",
        "cat <<'E' | tee log | bash\nrm x\nE",
        "tee >(sh) <<< 'rm x'",
        "uv run --with a -p 3.12 rm x",
        "npx -y rm@2 x",
        "nix develop .#ci --impure -c rm x",
        "nix-shell -p a b --run 'rm x'",
        "python3.13 -u -m rm x",
        "docker compose -f a.yml exec -it -u me web rm x",
        "kubectl -n a exec -it pod -c b -- rm x",
        "ssh -p 22 host -t 'cd a; rm x'",
        "ssh host <<E\nrm x\nE",
        "git submodule foreach 'rm x'",
        "parallel -j 2 rm ::: y x",
        "parallel ::: 'rm x'",
        "C='rm x'; $C",
        'C=(rm x); "${C[@]}"',
        "export A=x; sh -c 'rm $A'",
        "A=x sh -c 'rm $A'",
        "{rm,x}",
        "sh <(echo rm x)",
        "sh < <(echo rm x)",
        "eval \"$(cat <<'E'\nrm x\nE\n)\"",
        "awk 'BEGIN { system(\"rm x\") }'",
        "python -c \"import subprocess; subprocess.run(['rm', 'x'])\"",
        "node -e \"require('child_process').exec('rm x')\"",
        "a; ) rm x",
    ],
)
def test_a_command_is_found_wherever_it_stands(script):
    assert "rm x" in commands(script)


@pytest.mark.parametrize(
    "script",
    [
        "command -v rm x",
        "python -c \"print('rm x')\"",
        'git commit -m "$(echo rm x)"',
        "echo 'rm x' | sh script.sh",
        "echo 'rm x' | grep -v rm | sh",
        "sh script.sh -c 'rm x'",
        "python app.py -m rm x",
        "cat > notes <<E\nrm x\nE",
        "A=x; sh -c 'rm $A'",
    ],
)
def test_text_is_not_a_command(script):
    assert "rm x" not in commands(script)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("cat <a >b 2>>c 2>&1 &>/dev/null >&- 3<>d", "r:a r:d w:b w:c w:d"),
        ("while a; do b; done < list > /dev/stderr", "r:list"),
        ("ovenctl -q a --config=b https://example.com/c", "r:b r:a"),
        ("cp a b", "r:a w:b"),
        ("cp a b c", "r:a r:b w:c/a w:c/b"),
        ("cp -t ~ a", "r:a w:/home/me/a"),
        ("mkdir d; cp a d", "w:d r:a w:d/a"),
        ("mv a ..", "w:/home/me/a d:a"),
        ("rsync -a --exclude x host:/a b/", "w:b/a"),
        ("scp a host:/etc/", "r:a"),
        ("sed -n -e p a", "r:a"),
        ("sed -i.bak s/a/b/ c", "r:c w:c"),
        ("sed -i '' -e /a/d c", "r:c w:c"),
        ("perl -pi -e s/a/b/ c", "r:c w:c"),
        ("grep -A 2 a b", "r:b"),
        ("grep b -e a", "r:b"),
        ("grep -rn a --include=*.py", "r:*.py r:."),
        ("jq --arg a b . c", "r:c"),
        ("chmod -x a", "w:a"),
        ("chmod 644 a", "w:a"),
        ("dd if=a of=~/b bs=1", "r:a w:/home/me/b"),
        ("tar -C /usr -czf a.tgz lib", "r:/usr/lib w:a.tgz"),
        ("tar xf a.tar -C /opt", "r:a.tar w:/opt/…"),
        ("curl -sSo a -d @b -F f=@c -d e@f.g example.com/", "r:b r:c r:f.g w:a"),
        ("git -C a -C b rm c", "d:a/b/c"),
        ("git show HEAD:a", "r:a"),
        ("find /a b -name c -delete", "d:/a/… d:b/…"),
        ("find /a -exec cp {} {}.bak \\;", "r:/a/… w:/a/….bak"),
        ("ls | xargs -I % mv % /a/%", "w:/a/… d:…"),
        ("cd /a || exit; (cd b); touch c; cd -; touch d", "w:/a/c w:d"),
        ("pushd /a && touch b; popd; touch c", "w:/a/b w:c"),
        ("cd /a | cat; touch b", "w:b"),
        ("cd; touch a", "w:/home/me/a"),
        ("if a; then cd /tmp; fi; touch c", "w:…/c"),
        ("D=/a; test b && D=/c; rm $D/x", "d:…/x"),
        ("D=/a; read D; rm $D/x", "d:…/x"),
        ("D=/a; D+=/b; rm $D", "d:/a/b"),
        ("F='a b'; rm $F \"$F\"", "d:a d:b d:a b"),
        ("rm ${D:-a} $(pwd)/b $PWD/c $TMPDIR/d '~' ~you/e", "d:a d:b d:c d:/tmp/d d:~ d:/…/you/e"),
        ('D=$(mktemp -d); rm -r "$D"', "d:/tmp/tmp.XXXXXXXXXX"),
        ("D=/a; trap 'rm $D' EXIT", "d:/a"),
        ("D=/a; trap 'rm $D b' EXIT; D=/c; cd /d", "d:/a d:b d:/c d:/d/b"),
        ("trap 'cd /a; D=b' EXIT; rm c $D", "d:c d:…"),
        ("(cd /a || exit; trap 'rm b' EXIT); cd /c", "d:/a/b"),
        ("rm $(mktemp -p /a b.XXX)", "d:/a/b.XXX"),
        ("rm /a/{1..$N}/b", "d:/a/…/b"),
        ("rm $D/../a //b", "d:…/a d:/b"),
        ("docker exec web sh -c 'rm a > b'", ""),
        (("write", {"path": "~/a", "content": "b"}), "w:/home/me/a"),
        (("edit", {"path": "file:///a%20b"}), "w:/a b"),
        (("read", {"path": "@a"}), "r:a r:@a"),
        (("delete", {"path": "a"}), "d:a"),
        (("find", {"path": "a"}), ""),
        (("grep", {"path": "a", "glob": "*.{b,c}"}), "r:a r:a/*.b r:a/*.c"),
        (("apply_patch", {"type": "delete_file", "path": "a"}), "d:a"),
        (("apply_patch", {"command": "*** Begin Patch\n*** Update File: a\n*** Move to: b\n+rm c"}), "w:b d:a"),
        ("apply_patch <<'E'\n*** Add File: a\n+b\nE", "w:a"),
        (("shell", {"command": ("sh", "-c", "rm a")}), "d:a"),
        (("fetch", {"path": 3, "command": None}), ""),
    ],
)
def test_paths(call, expected):
    assert effects(call) == expected


@pytest.mark.parametrize(
    ("script", "is_unknown"),
    [
        ("$EDITOR a", True),
        ("rm a/$(ls)", True),
        ("cd $D && rm a", True),
        ("rm a{1..$N}", True),
        ("rm 'a", True),
        ("sh -c \"rm '$A'\"", True),
        ("git commit -m $(date)", False),
        ("cd $D; rm /a", False),
        ("diff <(a) <(b)", False),
    ],
)
def test_unknown(script, is_unknown):
    assert read(script)[-1].unknown is is_unknown


def test_an_operation_is_a_value():
    [operation] = read("/bin/mv 'a b' $D/c")
    assert operation.to_dict() == {
        "program": "mv",
        "words": ["/bin/mv", "a b", "$D/c"],
        "reads": [],
        "writes": ["/home/me/shop/a b", "…/c"],
        "deletes": ["/home/me/shop/a b"],
        "unknown": True,
    }
    assert {pickle.loads(pickle.dumps(operation))} == {operation}


def test_one_script_under_both_keys_counts_once():
    assert len(read(("exec", {"cmd": "ls", "command": "ls"}))) == 1


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("a;" * 10_001, "10,000"),
        ("sudo " * 100 + "a", "64"),
        ("eval " * 100 + "a", "64"),
        ("a=xxxxxxxx;" + "a=$a$a;" * 60, "characters"),
        ("a=(x);" + 'a=("${a[@]}" "${a[@]}");' * 60, "words"),
        ("for a in {1..999}; do for b in {1..999}; do touch $a$b; done; done", "10,000"),
        ("cat {.env,a{1..200000}}", "braces"),
        ("cd a && " * 3_000 + "b", "4,096"),
        ("".join(f"cd a{number}; " for number in range(7)) + "b", "64 folders"),
    ],
    ids=["commands", "wrappers", "scripts", "text", "arrays", "loops", "braces", "folder", "failed cds"],
)
def test_limits(script, limit):
    with pytest.raises(ScriptTooComplex, match=limit):
        read(script)


@pytest.mark.parametrize(
    "script",
    [
        'for i in {1..72}; do for j in {1..72}; do :; done; done; f() { rm "$1"; }; f x',
        'for i in {1..72}; do for j in {1..72}; do :; done; done; for f in y x; do rm "$f"; done',
        'for f in {1..6000} x; do rm "$f"; done',
        "rm {a{1..2000},x}",
        "cd " + "a" * 2000 + " && cd .. && rm x",
        "a=(); for i in {1..3000}; do a+=($i); done; rm x",
        'f() { rm "$1"; f x; }; f y',
    ],
    ids=["call after a loop", "loop after a loop", "last item", "braces", "long folder", "long array", "recursion"],
)
def test_nothing_below_the_limits_is_skipped(script):
    assert f"{HERE.cwd}/x" in [path for operation in read(script) for path in operation.deletes]


def test_a_long_bundle_is_read_to_its_end():
    assert ("-f", None) in read("rm -" + "v" * 100_000 + "f a")[0].options
    assert effects("tar " + "v" * 100 + "cf a b") == "r:b w:a"


def test_long_heredocs_and_recursion_are_ordinary():
    assert commands("cat > a <<'E'\n" + "rm -rf /\n" * 500_000 + "E") == ["cat"]
    assert commands("f() { f; f; }; f") == ["f"] * 5


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("git diff --stat -p a; git diff --stat b; git show --stat HEAD:c", "r:a r:c"),
        ("git log -L1,9:a -L :main:b; git log -U1 c; git -c x=y log d", "r:a r:main:b r:b r:c"),
        ("git config --global user.name a", "w:/home/me/.gitconfig"),
        ("git config --system --unset a.b; git config set -f c d.e f", "w:/etc/gitconfig r:c w:c"),
        ("HOME=/a git config --global -e; GIT_CONFIG_GLOBAL=b git config --global c.d e", "w:/a/.gitconfig w:b"),
        ("git config --global user.name; git config --global --get-regexp a b; git config user.name a", ""),
        ("curl -H @a -w @b -H 'From: c@d' --stderr e --retry-delay 1 f.org", "r:a r:b w:e"),
        ("fd . ~ -X rm -rf", "d:/home/me/*"),
        ("fd -e log . /a b -Hx mv {} {.}.old ';' -t f", "w:….old d:/a/… d:b/…"),
        ("fdfind --exec rm ';' cache /a", "d:/a/…"),
        ("pnpm rimraf ~; yarn -s run rimraf a; yarn workspace b rimraf c", "d:/home/me d:a d:c"),
        ("npm -w web exec rimraf a", "d:a"),
        ("npx shx rm -rf a; pnpm dlx del-cli --force b", "d:a d:b"),
        ("caddy file-server --listen :80; caddy file-server --root site", "r:. r:site"),
        ("pnpm rm a; pnpm run rimraf", "r:a r:rimraf"),
        ("more -p a; tail -f b; nl -h t c; diff --from-file d e", "r:a r:b r:c r:d r:e"),
        ("rsync a/ b --out-format %n", "r:a w:b"),
        ("strace -I 2 rm a; nice --adj 5 rm b; time --format %e rm c", "d:a d:b d:c"),
        ("arch -arm64 -e A=1 rm a; xcrun --sdk macosx rm b; xcrun -f rm c", "d:a d:b"),
        ("ditto a /b; ditto -c -k c d.zip; ditto -xk e.zip /f", "r:a w:/b r:c w:d.zip r:e.zip w:/f/…"),
        ("plutil -p a; plutil -replace k -string v b; plutil -convert json -o c d", "r:a r:b w:b r:d w:c"),
        ("gfind /a -exec grm {} +; gsed -i p b; gtouch c", "d:/a/… r:b w:b w:c"),
        ("osascript -e 'do shell script \"rm a\"'", "d:a"),
        ("echo >! a; echo >>!b; echo &>! ~/c; echo > '!d'", "w:! w:a w:!b w:b w:/home/me/c w:!d"),
        ("{ echo; } >! a; echo >>| b", "w:! w:a w:b"),
    ],
)
def test_programs_are_read_as_their_manuals_say(script, expected):
    assert effects(script) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cd /opt && tar xf /a; tar tf /a", "r:/a w:/opt/…"),
        ("unzip a -d b; unzip -l a", "r:a w:b/…"),
        ("git -C /opt clone https://example.com/a", "w:/opt/…"),
        ("curl -sO https://example.com/a", "w:…"),
        ("wget -qO- https://example.com/a", ""),
        ("7z x a -o/opt", "r:a w:/opt/…"),
        ("rsync --delete a/ c", "r:a w:c d:c/…"),
        ("rsync --del a c/", "r:a w:c/a d:c/a/…"),
        ("rsync -n --delete a/ c", ""),
    ],
)
def test_paths_that_no_word_names(script, expected):
    assert effects(script) == expected


def test_find_deletes_what_it_gives_to_rm():
    actions = ["rm -f {}", "grep rm {}", "rm a"]
    assert [read(f"find /a -exec {action} ';'")[0].deletes for action in actions] == [("/a/…",), (), ()]


def test_a_brief_reading_gives_the_same_or_nothing():
    assert read("for a in b c; do rm $a; done", brief=True) == read("for a in b c; do rm $a; done")
    for script in ("for a in {1..200}; do b; done", "echo " + "a" * 60_000):
        with pytest.raises(ScriptTooComplex):
            read(script, brief=True)


def test_it_needs_only_the_standard_library():
    """Helper processes import it through a bare package, without the Engine."""
    program = """
import sys, types
package = sys.modules["hookit_actors"] = types.ModuleType("hookit_actors")
package.__path__ = [sys.argv[1]]
from hookit_actors._operations import match, reading, validation, operation
print(reading.read_operations("bash", {"command": "git push"}, operation.Surroundings(*"////"))[0].program)
"""
    folder = sys.modules["hookit_actors"].__path__[0]
    assert subprocess.check_output([sys.executable, "-I", "-S", "-c", program, folder], text=True) == "git\n"
