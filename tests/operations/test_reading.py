"""What calls are read as, with no disk."""

import pickle
import subprocess
import sys

import pytest

from hookit_actors._operations.bash.limits import ScriptTooComplex
from tests.operations.kit import HERE, read


def commands(script):
    return [" ".join(operation.words) for operation in read(script) if operation.words]


def effects(call):
    """Each path with r, w or d before it. The project's are relative."""
    found = []
    for operation in read(call):
        written = [path for path in operation.writes if path not in operation.deletes]
        for letter, paths in {"r": operation.reads, "w": written, "d": operation.deletes}.items():
            found += [f"{letter}:{path.replace(HERE.cwd + '/', '').replace(HERE.cwd, '.')}" for path in paths]
    return " ".join(dict.fromkeys(found))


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
        ("cd /a; (cd b); touch c; cd -; touch d", "w:/a/c w:d"),
        ("pushd /a; touch b; popd; touch c", "w:/a/b w:c"),
        ("cd /a | cat; touch b", "w:b"),
        ("cd; touch a", "w:/home/me/a"),
        ("if a; then cd /b; fi; touch c", "w:…/c"),
        ("D=/a; test b && D=/c; rm $D/x", "d:…/x"),
        ("D=/a; read D; rm $D/x", "d:…/x"),
        ("D=/a; D+=/b; rm $D", "d:/a/b"),
        ("F='a b'; rm $F \"$F\"", "d:a d:b d:a b"),
        ("rm ${D:-a} $(pwd)/b $PWD/c $TMPDIR/d '~' ~you/e", "d:a d:b d:c d:/tmp/d d:~ d:/…/you/e"),
        ('D=$(mktemp -d); rm -r "$D"', "d:/tmp/tmp.XXXXXXXXXX"),
        ("D=/a; trap 'rm $D' EXIT", "d:/a"),
        ("D=/a; trap 'rm $D b' EXIT; D=/c; cd /d", "d:/a d:b d:/c d:/d/b"),
        ("trap 'cd /a; D=b' EXIT; rm c $D", "d:c d:…"),
        ("(cd /a; trap 'rm b' EXIT); cd /c", "d:/a/b"),
        ("rm $(mktemp -p /a b.XXX)", "d:/a/b.XXX"),
        ("rm /a/{1..5000}/b", "d:/a/…/b"),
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
        ("cd $D; rm a", True),
        ("rm a{1..100000}", True),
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
    ],
    ids=["commands", "wrappers", "scripts", "text", "arrays"],
)
def test_limits(script, limit):
    with pytest.raises(ScriptTooComplex, match=limit):
        read(script)


def test_long_loops_and_heredocs_are_ordinary():
    looped = read("for a in {1..999}; do for b in {1..999}; do touch $a$b; done; done")
    assert (looped[0].unknown, looped[-1].unknown) == (False, True)
    assert commands("cat > a <<'E'\n" + "rm -rf /\n" * 500_000 + "E") == ["cat"]
    assert commands("f() { f; f; }; f") == ["f"] * 5


def test_a_run_of_cds_does_not_make_each_path_longer_than_the_last():
    def characters(count):
        return sum(len(path) for operation in read("cd a; touch b; " * count) for path in operation.writes)

    assert characters(4_500) < 12 * characters(450)
    assert effects("cd a; " * 4_000 + "cd /etc; rm b") == "d:/etc/b"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cd /opt; tar xf /a; tar tf /a", "r:/a w:/opt/…"),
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
