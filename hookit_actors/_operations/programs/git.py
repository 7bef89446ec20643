"""Git. A subcommand lists the long options that guards ask about, so that their shortened forms are known."""

from collections.abc import Mapping

from hookit_actors._operations.programs.description import Program

_MESSAGE = "-m|--message= -F|--file=read"
_PATHSPEC = "--pathspec-from-file=read --pathspec-file-nul"
_PATCHING = "-p|--patch -U|--unified= --inter-hunk-context="
_SEQUENCING = "--abort --continue --skip --quit -X|--strategy-option= --strategy= -S|--gpg-sign?="
_SWITCHING = "-f|--force -m|--merge --conflict= --orphan= -d|--detach -t --track?= --recurse-submodules?= --guess"
_LISTING = "--sort= --format= --contains?= --merged?= --no-merged?= --points-at= --color?= --column?= -l|--list"
_HISTORY = (
    "-n|--max-count= -S= -G= -L= -O= --grep= --author= --committer= --since|--after= --until|--before= --skip="
    " --format?= --pretty?= --date= --diff-filter= --output=write -U|--unified?= -M?= -C?= -B?="
    " -p|-u|--patch --stat?= --name-only --name-status"
)


def _subcommand(operands: str, options: str = "", when: Mapping[str, str] | None = None) -> Program:
    return Program(operands, f"-h|--help {options}", when or {}, shortens=True)


PROGRAMS = {
    "git": Program(options="-C=cd -c= --git-dir= --work-tree= --namespace= --config-env= --exec-path?= --attr-source="),
    "git *": _subcommand("text*"),
    "git add|stage": _subcommand("read*", f"{_PATHSPEC} -f|--force -A|--all -u|--update -n|--dry-run --chmod="),
    "git am|apply": _subcommand("read*", f"{_SEQUENCING} --directory= --exclude= --include= -p= --no-verify"),
    "git archive": _subcommand("text read*", "-o|--output=write --format= --prefix= --remote="),
    "git bisect": _subcommand("text*"),
    "git bisect run": _subcommand("command*"),
    "git blame|annotate": _subcommand("read*", "-L= -S= --contents=read --ignore-rev= --since="),
    "git branch": _subcommand(
        "text*",
        f"{_LISTING} -d|--delete -D -f|--force -m|--move -M -c|--copy -C -u|--set-upstream-to= -a|--all -r|--remotes",
    ),
    "git checkout": _subcommand("text*", f"{_SWITCHING} {_PATHSPEC} {_PATCHING} -b= -B= --ours --theirs -q|--quiet"),
    "git cherry-pick|revert": _subcommand("text*", f"{_SEQUENCING} -m|--mainline= -n|--no-commit"),
    "git clean": _subcommand("text*", "-f|--force -n|--dry-run -i|--interactive -e|--exclude= -q|--quiet -d -x -X"),
    "git clone": _subcommand(
        "text create +here",
        "-b|--branch= -o|--origin= -c|--config= -j|--jobs= -u|--upload-pack= --depth= --filter= --reference="
        " --template= --shallow-since= --separate-git-dir= --bare --mirror",
    ),
    "git commit": _subcommand(
        "read*",
        f"{_MESSAGE} {_PATHSPEC} -C|--reuse-message= -c|--reedit-message= -t|--template=read --author= --date="
        " --fixup= --squash= --trailer= --cleanup= -S|--gpg-sign?= -u|--untracked-files?= -a|--all --amend"
        " -n|--no-verify --verify --allow-empty --allow-empty-message --no-edit --dry-run -v|--verbose",
    ),
    "git config": _subcommand("text*", "-f|--file=read --global --system --local --get --unset -l|--list --type="),
    "git diff|show|cat-file": _subcommand("revision*", _HISTORY, {"--stat --name-only --name-status": "text*"}),
    "git log|whatchanged": _subcommand("text*", _HISTORY, {"-p": "revision*"}),
    "git fetch|pull": _subcommand("text*", "-f|--force -p|--prune --depth= -j|--jobs= -X= -s= -r|--rebase?= --all"),
    "git format-patch": _subcommand("text*", "-o|--output-directory=inside --subject-prefix="),
    "git gc": _subcommand("text*", "--prune?= --aggressive --auto"),
    "git grep": _subcommand("pattern read*", "-e=pattern -f=patternfile -A= -B= -C= -m|--max-count= --max-depth="),
    "git hash-object": _subcommand("read*", "-t= --path="),
    "git init": _subcommand("create", "-b|--initial-branch= --template= --object-format= --separate-git-dir= --bare"),
    "git merge": _subcommand("text*", f"{_SEQUENCING} {_MESSAGE} -s= --no-verify --squash --ff --ff-only"),
    "git mv": _subcommand("move* into", "-f|--force -n|--dry-run", {"-n": "text*"}),
    "git notes": _subcommand("text*", f"{_MESSAGE} --ref="),
    "git push": _subcommand(
        "text*",
        "-f|--force --force-with-lease?= --force-if-includes --mirror -d|--delete --prune -n|--dry-run --all --tags"
        " --follow-tags -u|--set-upstream -o|--push-option= --repo= --receive-pack|--exec= --no-verify --verify"
        " --recurse-submodules= --signed?= --atomic",
    ),
    "git rebase": _subcommand(
        "text*", f"{_SEQUENCING} -s= -x|--exec=script --onto= -i|--interactive --root --no-verify --autosquash"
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
    "git submodule": _subcommand("text*", "-f|--force -b|--branch= --name= --depth= -j|--jobs="),
    "git submodule foreach": _subcommand("script*", "--recursive"),
    "git switch": _subcommand("text*", f"{_SWITCHING} -c|--create= -C|--force-create= --discard-changes"),
    "git tag": _subcommand("text*", f"{_MESSAGE} {_LISTING} -d|--delete -f|--force -a|--annotate -u|--local-user="),
    "git update-ref": _subcommand("text*", "-d -m= --stdin"),
    "git worktree": _subcommand("text*", "-f|--force -b= -B= --reason= --expire= -n|--dry-run"),
}
