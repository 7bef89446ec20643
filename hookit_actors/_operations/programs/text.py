"""Programs that print, search and edit text, and those whose words are only text."""

from hookit_actors._operations.programs.description import Program

_SEARCHING = (
    "-e|--regexp=pattern -f|--file=patternfile -A|--after-context= -B|--before-context= -C|--context="
    " -m|--max-count= -l|--files-with-matches -c|--count -q|--quiet -i|--ignore-case -v|--invert-match"
)
_NO_FILES = Program(changes="nothing")

PROGRAMS = {
    "echo|printf|true|false|:|test|[|sleep|seq|expr|yes|tr|exit|return|break|continue|wait|pgrep|ps": _NO_FILES,
    "pwd|export|declare|typeset|local|readonly|unset|set|shift|read": _NO_FILES,
    "which|whereis|type|help|whatis|printenv|id|whoami|uname|hostname|nproc|uptime|free": _NO_FILES,
    "cd|pushd|popd": Program(changes="named"),
    # A process that is stopped may leave its files half written, and the others change what later commands do.
    "kill|pkill|killall|alias|unalias|let|hash|man|ulimit|umask|shopt": Program(),
    "apply_patch": Program(),
    "date": Program("text*", "-d|--date= -f|--file=read -r|--reference= -s|--set= -I?=", changes="nothing"),
    "cat|rev|zcat|md5sum|sha1sum|sha256sum|sha512sum|shasum|cksum|comm|wc": Program("read*", changes="nothing"),
    "od|hexdump|strings|column|fold|fmt|expand|unexpand|join": Program("read*", partial=True, changes="nothing"),
    "tac": Program("read*", "-s|--separator=", changes="nothing"),
    "cmp": Program("read read text*", "-i|--ignore-initial= -n|--bytes=", changes="nothing"),
    "file": Program(
        "read*",
        "-C|--compile -e|--exclude= -F|--separator= -f|--files-from=read -m|--magic-file= -P|--parameter=",
        shortens=True,
        changes="named",
        changes_more="-C",
    ),
    "head|tail": Program(
        "read*", "-n|--lines= -c|--bytes= -f --follow?= --pid= -s|--sleep-interval=", shortens=True, changes="nothing"
    ),
    "less": Program("read*", "-p|--pattern= -o|-O|--log-file=write -P|--prompt= -x|--tabs= -j= -b= -t= -T= -k="),
    "more": Program("read*", "-n|--lines="),
    "bat|batcat": Program("read*", "-l|--language= -r|--line-range= -H|--highlight-line= -m|--map-syntax= --style="),
    "nl": Program("read*", "-b= -d= -f= -h= -i= -l= -n= -s= -v= -w=", changes="nothing"),
    "cut": Program(
        "read*", "-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes=", shortens=True, changes="nothing"
    ),
    "paste": Program("read*", "-d|--delimiters=", changes="nothing"),
    "sort": Program(
        "read*",
        "-o|--output=write -k|--key= -t|--field-separator= -S|--buffer-size= -T|--temporary-directory= --sort="
        " --parallel= --batch-size= --random-source=read --files0-from=read --compress-program=",
        shortens=True,
        changes="named",
        changes_more="--compress-program",
    ),
    "uniq": Program(
        "read write", "-f|--skip-fields= -s|--skip-chars= -w|--check-chars=", shortens=True, changes="named"
    ),
    "xxd": Program("read write", "-l|-len= -s|-seek= -c|-cols= -g|-groupsize= -o|-offset= -n|-name= -R="),
    "base64": Program("read*", "-w|--wrap= -b|--break= -o|--output=write", shortens=True, changes="named"),
    "iconv": Program("read*", "-f|--from-code= -t|--to-code= -o|--output=write"),
    "diff": Program(
        "read*",
        "-r|--recursive -x|--exclude= -X|--exclude-from=read -I|--ignore-matching-lines= -U= -C= -L|--label="
        " -W|--width= -F|--show-function-line= -S|--starting-file= -D|--ifdef= --from-file=read --to-file=read",
        when={"-r": "tree*"},
        changes="nothing",
    ),
    "grep|egrep|fgrep|zgrep": Program(
        "pattern read*",
        f"{_SEARCHING} -r|-R|--recursive|--dereference-recursive --include=include --exclude= --exclude-dir="
        " --exclude-from=read -d|--directories= -D|--devices= --color|--colour?= --label= --binary --binary-files="
        " --group-separator=",
        when={"-r -d": "pattern search*"},
        shortens=True,
        changes="nothing",
    ),
    "rg": Program(
        "pattern search*",
        f"{_SEARCHING} -g|--glob|--iglob=include -t|--type= -T|--type-not= --type-add= -r|--replace= -j|--threads="
        " -d|--max-depth= -M|--max-columns= -E|--encoding= --color= --colors= --sort= --sortr= --max-filesize="
        " --ignore-file=read --pre= --engine= --files --pre-glob= --hostname-bin= --type-clear= --path-separator="
        " --context-separator= --field-context-separator= --field-match-separator= --dfa-size-limit="
        " --regex-size-limit=",
        when={"--files": "text* -g|--glob|--iglob=text"},
        changes="named",
        changes_more="--pre --hostname-bin",
    ),
    "ast-grep": Program("read*", "-p|--pattern= -r|--rewrite= -l|--lang=", partial=True),
    "ag|ack": Program("pattern search*", "-A= -B= -C= -m= -G= -g=pattern --ignore= --ignore-dir= --depth= -p="),
    "sed": Program(
        "pattern read*",
        "-e|--expression=pattern -f|--file=patternfile -i|-I|--in-place?=suffix -n|--quiet -l|--line-length=",
        when={"-i": "pattern edit*"},
        shortens=True,
        changes="named",
    ),
    "awk|gawk|mawk|nawk": Program(
        "code read*",
        "-F|--field-separator= -v|--assign= -f|--file=patternfile -e|--source=code -i|--include="
        " -E|--exec=patternfile -l|--load= -W= -d|--dump-variables?= -D|--debug?= -o|--pretty-print?= -p|--profile?=",
        when={"-i": "code edit*"},
        shortens=True,
        changes="named",
        changes_more="-i -l -W -d -D -o -p",
    ),
    "jq|gojq": Program(
        "pattern read*",
        "-f|--from-file=patternfile --arg|--argjson=text,text --slurpfile|--rawfile=text,read --indent= -L=",
        changes="nothing",
    ),
    "yq": Program(
        "pattern read*",
        "-i|--inplace|--in-place -o|--output-format= -p|--input-format= -I|--indent= --from-file=patternfile",
        when={"-i": "pattern edit*"},
    ),
    "yq e|eval|ea|eval-all": Program("pattern read*", "-i|--inplace -o= -p= -I=", when={"-i": "pattern edit*"}),
    "sd": Program("text text edit*", "-f|--flags= -n= -p|--preview", when={"-p": "text text read*"}),
    "vi|vim|nvim|nano|emacs|ed|ex|sudoedit|dos2unix|unix2dos": Program("edit*", "-c|--cmd= -u= --eval="),
}
