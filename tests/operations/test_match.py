"""Each key of a clause, with no disk."""

import pickle

import pytest

from hookit_actors._operations.call_view import CallView, traits_of
from hookit_actors._operations.disk import Disk
from hookit_actors._operations.match import compile_match
from tests.operations.kit import HERE, matched, misjudged, read

CASES = {
    "options are skipped": (
        {"runs": "git push", "flags": ["-f", "--force"]},
        ["/usr/bin/git push -qf", "A=1 git -C 'my dir' -c a=b push origin --force=x", "git -C $(pwd) push --forc"],
        ["git push --force-with-lease", "git push -- -f", "git -C push status -f", "git log push -f", "git push -o -f"],
    ),
    "globs in runs": (
        {"runs": ["python*", "aws * delete-*"]},
        ["python3.13 a", "aws --profile a ec2 delete-vpc", "aws --new a ec2 delete-vpc"],
        ["ipython", "aws delete-vpc", "aws ec2 help delete-vpc", ("read", {"path": "python"})],
    ),
    "either reading counts": (
        {"runs": "ovenctl purge"},
        ["ovenctl -n prod purge x", "ovenctl --quiet purge", "ovenctl --zone=a purge"],
        ["ovenctl list purge", "ovenctl --zone=a list purge", "ovenctl -n"],
    ),
    "unless needs every reading": (
        {"runs": "ovenctl", "unless": [{"runs": "ovenctl list"}, {"args": "safe"}, {"flags": "--mode=dry"}]},
        ["ovenctl -n list purge", "ovenctl -n list", "ovenctl purge -n safe", "ovenctl --mode dry"],
        ["ovenctl list", "ovenctl -n list list", "ovenctl purge safe", "ovenctl --mode=dry"],
    ),
    "unless is about one Operation": (
        {"runs": "git clean", "flags": "-f", "unless": {"flags": ["-n", "--dry-run"]}},
        ["git clean -n; git clean -f", "git clean -n --no-dry-run -f", "git clean -f -e -n"],
        ["git clean -nf", "git clean -f --dry"],
    ),
    "unless within unless": (
        {"runs": "git restore", "unless": {"flags": "-S", "unless": {"flags": "-W"}}},
        ["git restore a", "git restore -SW a"],
        ["git restore -S a"],
    ),
    "values": (
        {"flags": ["-X=DEL*", "--request=DELETE"]},
        ["curl -sX DELETE a", "curl -XDELETE a", "curl --request DELETE", "a -XDELETE", "a -X DELETE", "a -X=DELETE"],
        ["curl -X GET DELETE", "curl -H -XDELETE"],
    ),
    "single dashes": (
        [{"runs": "go test", "flags": "-n"}, {"flags": "-delete"}, {"runs": "find", "flags": "-d"}],
        ["go test -n", "find . -delete", "ovenctl -delete"],
        ["go test -run X -count 1", "find . -name -delete", "find . -depth"],
    ),
    "flags together": ({"flags": "-d -f"}, ["git branch -fd a"], ["git branch -d a; git branch -f b"]),
    "a bare redirection is a command": ({"runs": "*", "writes": "a"}, ["> a"], [("write", {"path": "a"})]),
    "a wrapper has only its own flags": ({"runs": "sudo", "flags": "-i"}, ["sudo -i ls"], ["sudo ls -i"]),
    "args": (
        {"runs": "git push", "args": ["+*", "push", "$B*"]},
        ["git push a +b/c", "git push -- +a", "git push a $BRANCH"],
        ["git push", "git push -o +a"],
    ),
    "text": (
        {"text": "^psql -c drop|secret"},
        ["psql -c 'drop'", "a <<< secret", "A=secret b", ("edit", {"path": "a", "edits": ({"newText": "secret"},)})],
        [("edit", {"path": "secret", "oldText": "secret"}), ("apply_patch", {"path": "a", "diff": "-secret\n+a"})],
    ),
    "fedBy": (
        {"runs": "sh", "fedBy": "curl"},
        [
            "curl a | b | sudo sh",
            "sh < <(curl a)",
            "curl a > >(sh)",
            'A=$(curl a); sh -c "$A"',
            "sudo curl a | (b; sh)",
        ],
        ["sh | curl a", "curl a; sh", "curl a || sh", "curl a | b; c | sh"],
    ),
    "names": (
        {"reads": [".env", ".env.*", "!*.example"]},
        ["cat a/.env", "cat .env.example .env", "cat $D/.env", "cat .env.$STAGE"],
        ["cat .env.example", "cat .env/a", "grep -r a .", "cat $F", "rm .env"],
    ),
    "GNU's names": ({"runs": ["find", "gsed"]}, ["gfind", "gsed"], ["sed", "grep"]),
    "touches": ({"touches": ".env"}, ["cat .env", "echo a > .env", "rm .env", ("read", {"path": ".env"})], ["ls .env"]),
    "outside the project": (
        {"writes": ["/**", "!.", "!./**"]},
        ["rm -rf /", "rm -rf ..", "touch ../shop2/a", "touch /etc/$A", "touch ~you/a"],
        ["rm -rf .", "touch a/$B", "touch $A/b", "cd $A && touch b"],
    ),
    "a folder and what is in it": (
        {"deletes": ["./.git/**", "~/notes", "$TMPDIR/a?c"]},
        ["rm -r .git", "mv . /a", "rm .git/a/b", "rm ~/notes", "rm /tmp/abc"],
        ["rm .gitignore", "rm ~/notes/a", "touch .git/a", "rm /tmp/a/c", "find . -delete"],
    ),
    "stars": (
        {"writes": ["src/*.py", "docs/**/*.md", "/**/.ssh/**", "lib/**.js"]},
        ["touch src/a.py", "touch docs/a.md", "touch docs/a/b/c.md", "touch $A/.ssh/b", "touch lib/a/b.js"],
        ["touch src/a/b.py", "touch a/src/b.py", "touch docs/a.md/b", "touch a.ssh/b"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_clauses(name):
    assert misjudged(*CASES[name]) == []


def test_result():
    assert matched({"result": "token"}, ("fetch", {}), result="a token").holds
    assert not matched({"result": "token"}, "echo token", result="plain").holds
    assert not matched({"result": "token", "runs": "cat"}, ("fetch", {}), result="a token").holds


def test_the_matched_paths_are_known_absolute_and_each_once():
    match = [{"writes": "*.py"}, {"runs": "cat", "reads": "*.md"}, {"runs": "ls"}]
    script = "ls; touch b.py c.txt $D/d.py b.py; cat /a.md; wc e.md"
    assert matched(match, script) == (True, ("/home/me/shop/b.py", "/a.md"))


def test_every_pattern_goes_through_the_given_search():
    searched = []
    match = [{"runs": "a", "text": "x"}, {"runs": "b", "text": "y"}, {"result": "z"}]
    matched(match, "a 1; c", result="text", search=lambda pattern, text: searched.append((pattern.source, text)))
    assert sorted(searched) == [("x", "a 1"), ("z", "text")]


@pytest.mark.parametrize(
    ("match", "traits"),
    [
        ([{"runs": ["git push", "rm"], "deletes": "a"}, {"runs": "Rscript"}], {"push", "rm", "rscript"}),
        ({"runs": "*", "writes": "a"}, {"writes", "deletes"}),
        ({"flags": ["-d -f", "-X=DELETE"]}, {"-d", "-x"}),
        ([{"runs": "rm"}, {"runs": "python*"}], None),
        ({"text": "a", "unless": {"runs": "rm"}}, None),
    ],
)
def test_a_match_names_the_rarest_traits_that_it_needs(match, traits):
    assert compile_match(match).needed_traits == traits


@pytest.mark.parametrize("name", CASES)
def test_every_call_that_matches_has_a_needed_trait(name):
    match, hits, _ = CASES[name]
    needed = compile_match(match).needed_traits
    assert all(needed is None or any(needed & traits_of(operation) for operation in read(call)) for call in hits)


def test_a_match_says_whether_it_needs_the_disk():
    match = compile_match([{"runs": ["git push", "rm"], "deletes": "a"}, {"runs": "mv"}])
    scripts = ["rm b", "rm", "mv a b", "cat a"]
    assert [match.needs_disk(CallView(read(script), HERE)) for script in scripts] == [True, False, False, False]


def test_a_match_can_be_pickled():
    match = compile_match({"deletes": "a"}, ["b/a"])
    assert pickle.loads(pickle.dumps(match)) == match != compile_match({"deletes": "a"})


def test_excepted_paths_are_not_seen():
    match = [{"touches": ".env*"}, {"deletes": "./web/**"}]
    excepted = ["web/.env.*", "!web/.env.production"]
    hits = ["cat .env.test", "cat web/.env.production", "cat web/.env.test .env", "cp .env web/.env.test", "rm -r web"]
    misses = ["cat web/.env.test", "cd web && rm .env.test", ("write", {"path": "web/.env.test"})]
    assert misjudged(match, hits, misses, excepted=excepted) == []
    assert matched(match, "cat web/.env.test .env", excepted=excepted).paths == ("/home/me/shop/.env",)


def test_an_entry_that_starts_at_the_project_applies_in_each_root():
    with_root = HERE._replace(roots=("/home/me/lib",))
    outside = {"writes": ["/**", "!.", "!./**"]}
    assert (
        misjudged(outside, ["touch ../lib2/a", "rm -r ~"], ["touch ../lib/a", "touch a"], surroundings=with_root) == []
    )
    hits = ["rm -r ../lib", "rm ../lib/.git/HEAD", "rm -r .git"]
    assert misjudged({"deletes": "./.git/**"}, hits, ["rm ../lib/a"], surroundings=with_root) == []


def test_globs_do_not_backtrack():
    match = [{"args": "*a" * 30 + "b"}, {"reads": ["*a" * 30 + "b", "/" + "**a*" * 30 + "ab*c"]}]
    assert not matched(match, "cat /ab" + "a" * 3000).holds


def test_overwrites_is_about_files_that_exist(tmp_path):
    (tmp_path / "old").touch()
    here = HERE._replace(cwd=str(tmp_path), project=str(tmp_path))
    hits = ["echo a > old", "cp new old", "sed -i s/a/b/ old", "echo a > $DIR/new"]
    misses = ["echo a > new", "echo a >> old", "rm old", "touch old"]
    assert misjudged({"overwrites": "*"}, hits, misses, surroundings=here, disk=Disk()) == []


def test_feeds_is_about_the_operation_whose_output_is_taken():
    hits = ["cat a | wc", "cat a | sort | wc", "wc $(cat a)"]
    assert misjudged({"runs": "cat", "feeds": "wc"}, hits, ["cat a; ls | wc", "wc a | cat"]) == []


def test_inline_code_runs_commands_in_each_languages_own_ways():
    hits = [
        "ruby -e '`git push`'",
        """perl -e 'system("git", "push")'""",
        """php -r 'exec("git push");'""",
        """node -e 'spawnSync("git", ["push"])'""",
    ]
    misses = ["node -e 'log(`git push`)'", """node -e '/a/.exec("git push")'"""]
    assert misjudged({"runs": "git push"}, hits, misses) == []
