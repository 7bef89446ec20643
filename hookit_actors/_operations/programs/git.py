"""Git. A subcommand lists the long options that guards ask about, so that their shortened forms are known."""

from collections.abc import Mapping

from hookit_actors._operations.operation import Changes
from hookit_actors._operations.programs.description import Program

_MESSAGE = "-m|--message= -F|--file=read"
_PATHSPEC = "--pathspec-from-file=read --pathspec-file-nul"
_PATCHING = "-p|--patch -U|--unified= --inter-hunk-context="
_SEQUENCING = "--abort --continue --skip --quit -X|--strategy-option= --strategy= -S|--gpg-sign?="
_SWITCHING = "-f|--force -m|--merge --conflict= --orphan= -d|--detach -t --track?= --recurse-submodules?= --guess"
_LISTING = "--sort= --format= --contains?= --merged?= --no-merged?= --points-at= --color?= --column?= -l|--list"
_HISTORY = (
    "-n|--max-count= -S= -G= -L=object -O= -l= -I|--ignore-matching-lines= --grep= --author= --committer= --skip="
    " --since|--after= --until|--before= --format?= --pretty?= --date= --diff-filter= --diff-algorithm= --anchored="
    " --glob= --exclude= --encoding= --find-object= --word-diff-regex= --inter-hunk-context= --src-prefix= --color?="
    " --dst-prefix= --line-prefix= -M?= -C?= -B?= -X?= --output=write --ext-diff -p|-u|--patch -U|--unified?= -c --cc"
    " --patch-with-stat --patch-with-raw --word-diff?= --color-words?= -W|--function-context --binary --stat?="
    " --name-only --name-status --numstat --shortstat --quiet"
)
_SHOWS_CONTENT = "-p -U -c --cc --patch-with-stat --patch-with-raw --word-diff --color-words -W --binary"
_SHOWS_NAMES = "--stat --name-only --name-status --numstat --shortstat --quiet"
_FETCHING = (
    "--depth= --deepen= --shallow-since= --shallow-exclude= -j|--jobs= --upload-pack= --server-option= --filter="
)


def _subcommand(
    operands: str,
    options: str = "",
    when: Mapping[str, str] | None = None,
    changes: Changes = "anything",
    changes_more: str = "",
) -> Program:
    return Program(operands, f"-h|--help {options}", when or {}, changes, changes_more, shortens=True)


def _history(operands: str, when: Mapping[str, str]) -> Program:
    return _subcommand(operands, _HISTORY, when, changes="named", changes_more="--ext-diff")


PROGRAMS = {
    "git": Program(
        options="-C=cd -c= --git-dir= --work-tree= --namespace= --config-env= --exec-path?="
        " --attr-source= --super-prefix=",
        changes_more="-c --config-env --exec-path",
    ),
    "git *": _subcommand("text*"),
    # `git status` refreshes the times in the index, but not what is staged.
    "git status|rev-parse|merge-base|ls-files|ls-tree|describe|show-ref|for-each-ref|name-rev|check-ignore|check-attr"
    "|count-objects|cherry|show-branch|var|version": _subcommand("text*", changes="nothing"),
    "git add|stage": _subcommand("read*", f"{_PATHSPEC} -f|--force -A|--all -u|--update -n|--dry-run --chmod="),
    "git am|apply": _subcommand(
        "read*", f"{_SEQUENCING} --directory= --exclude= --include= -p= -C= --whitespace= --no-verify"
    ),
    "git archive": _subcommand("text read*", "-o|--output=write --format= --prefix= --remote=address --add-file=read"),
    "git bisect": _subcommand("text*"),
    "git bisect run": _subcommand("command*"),
    "git blame|annotate": _subcommand(
        "read*",
        "-L= -S= --contents=read --ignore-rev= --ignore-revs-file=read --since= --date= -M?= -C?= --output=write",
        changes="named",
    ),
    "git branch": _subcommand(
        "effect*",
        f"{_LISTING} -d|--delete -D -f|--force -m|--move -M -c|--copy -C -u|--set-upstream-to= -a|--all -r|--remotes"
        " --unset-upstream --edit-description",
        {"-l --contains --merged --no-merged": "text*"},
        changes="named",
        changes_more="-d -D -m -M -c -C -u --unset-upstream --edit-description",
    ),
    "git checkout": _subcommand("text*", f"{_SWITCHING} {_PATHSPEC} {_PATCHING} -b= -B= --ours --theirs -q|--quiet"),
    "git cherry-pick|revert": _subcommand("text*", f"{_SEQUENCING} -m|--mainline= --cleanup= -n|--no-commit"),
    "git clean": _subcommand("text*", "-f|--force -n|--dry-run -i|--interactive -e|--exclude= -q|--quiet -d -x -X"),
    "git clone": _subcommand(
        "address create +here",
        f"{_FETCHING} -b|--branch= -o|--origin= -c|--config= -u= --reference= --template= --separate-git-dir= --bare"
        " --mirror --bundle-uri=url",
    ),
    "git commit": _subcommand(
        "read*",
        f"{_MESSAGE} {_PATHSPEC} -C|--reuse-message= -c|--reedit-message= -t|--template=read --author= --date="
        " --fixup= --squash= --trailer= --cleanup= -S|--gpg-sign?= -u|--untracked-files?= -a|--all --amend"
        " -n|--no-verify --verify --allow-empty --allow-empty-message --no-edit --dry-run -v|--verbose",
    ),
    # `git_config.py` adds the file that it writes.
    "git config": _subcommand(
        "text*",
        "-f|--file=read --global --system --local --get --get-all --get-regexp --add --replace-all --unset --unset-all"
        " --rename-section --remove-section -e|--edit -l|--list --type= --blob= --default= --comment= --value=",
        changes="named",
    ),
    "git diff|show": _history("revision*", {_SHOWS_CONTENT: "revision*", _SHOWS_NAMES: "object*"}),
    "git log|whatchanged|shortlog|rev-list|diff-tree|diff-index|diff-files": _history(
        "text*", {_SHOWS_CONTENT: "revision*"}
    ),
    "git cat-file": _subcommand(
        "revision*", "-t -s -e --path= --filters", {"-t -s -e": "text*"}, changes="named", changes_more="--filters"
    ),
    "git fetch|pull": _subcommand(
        "address text*",
        f"{_FETCHING} -f|--force -p|--prune -X|--strategy-option= -s|--strategy= -o= -r|--rebase?= --all --multiple",
        {"--multiple": "address*"},
    ),
    "git ls-remote": _subcommand("address text*", "--upload-pack= -o|--server-option= --sort="),
    "git remote": _subcommand("effect*", "-v|--verbose", changes="named"),
    "git remote get-url": _subcommand("text*", changes="nothing"),
    "git remote add|set-url": _subcommand("text address*", "-t|--track= -m|--master="),
    "git format-patch": _subcommand(
        "text*", "-o|--output-directory=inside --output=write --subject-prefix= --stdout", {"--stdout": "revision*"}
    ),
    "git gc": _subcommand("text*", "--prune?= --aggressive --auto"),
    "git grep": _subcommand(
        "pattern read*",
        "-e=pattern -f=patternfile -A|--after-context= -B|--before-context= -C|--context= -m|--max-count= --max-depth="
        " --threads= -O|--open-files-in-pager?=",
        changes="named",
        changes_more="-O",
    ),
    "git hash-object": _subcommand("read*", "-t= --path="),
    "git init": _subcommand("create", "-b|--initial-branch= --template= --object-format= --separate-git-dir= --bare"),
    "git merge": _subcommand(
        "text*", f"{_SEQUENCING} {_MESSAGE} -s= --cleanup= --into-name= --no-verify --squash --ff --ff-only"
    ),
    "git mv": _subcommand("move* into", "-f|--force -n|--dry-run", {"-n": "text*"}),
    "git notes": _subcommand("text*", f"{_MESSAGE} --ref="),
    "git push": _subcommand(
        "address text*",
        "-f|--force --force-with-lease?= --force-if-includes --mirror -d|--delete --prune -n|--dry-run --all --tags"
        " --follow-tags -u|--set-upstream -o|--push-option= --repo=address --receive-pack|--exec= --no-verify --verify"
        " --recurse-submodules= --signed?= --atomic",
    ),
    "git rebase": _subcommand(
        "text*",
        f"{_SEQUENCING} -s= -x|--exec=script --onto= -C= --empty= -i|--interactive --root --no-verify --autosquash",
    ),
    "git reflog": _subcommand("text*", "--expire= --expire-unreachable= --all --dry-run"),
    "git reset": _subcommand("text*", f"{_PATHSPEC} {_PATCHING} --hard --soft --mixed --merge --keep -q|--quiet"),
    "git restore": _subcommand(
        "write*",
        f"{_PATHSPEC} {_PATCHING} -s|--source= -S|--staged -W|--worktree --conflict= --ours --theirs -m|--merge"
        " --recurse-submodules?=",
        {"-W": "write*", "-S": "text*"},
    ),
    "git rm": _subcommand(
        "delete*", f"{_PATHSPEC} -f|--force -r --cached -n|--dry-run -q|--quiet", {"--cached -n": "text*"}
    ),
    "git stash": _subcommand("text*", f"-m|--message= {_PATHSPEC} -u|--include-untracked -a|--all"),
    "git stash list|show": _history("text*", {}),
    "git submodule": _subcommand("text*", "-f|--force -b|--branch= --name= --depth= -j|--jobs="),
    "git submodule add": _subcommand("address text", "-f|--force -b|--branch= --name= --depth= --reference="),
    "git submodule foreach": _subcommand("script*", "--recursive"),
    "git switch": _subcommand("text*", f"{_SWITCHING} -c|--create= -C|--force-create= --discard-changes"),
    "git tag": _subcommand(
        "effect*",
        f"{_MESSAGE} {_LISTING} -d|--delete -f|--force -a|--annotate -u|--local-user= --cleanup=",
        {"-l --contains --merged --no-merged": "text*"},
        changes="named",
        changes_more="-d",
    ),
    "git update-ref": _subcommand("text*", "-d -m= --stdin"),
    "git worktree": _subcommand("text*", "-f|--force -b= -B= --reason= --expire= -n|--dry-run"),
    "git worktree list": _subcommand("text*", changes="nothing"),
}
