"""Programs that print, search and edit text, and those whose words are only text."""

from hookit_actors._operations.programs.description import Program

_SEARCHING = (
    "-e|--regexp=pattern -f|--file=patternfile -A|--after-context= -B|--before-context= -C|--context="
    " -m|--max-count= -l|--files-with-matches -c|--count -q|--quiet -i|--ignore-case -v|--invert-match"
)

PROGRAMS = {
    "echo|printf|true|false|:|test|[|sleep|seq|expr|yes|tr|exit|return|wait|kill|pkill|killall|pgrep|ps": Program(),
    "cd|pushd|popd|pwd|export|declare|typeset|local|readonly|unset|set|shift|read|alias|unalias|let": Program(),
    "which|whereis|type|hash|man|help|whatis|printenv|id|whoami|uname|hostname|ulimit|umask|shopt": Program(),
    "apply_patch": Program(),
    "date": Program("text*", "-d|--date= -f|--file=read -r|--reference="),
    "cat|tac|rev|zcat|md5sum|sha1sum|sha256sum|sha512sum|shasum|cksum|wc|cmp|comm|file": Program("read*"),
    "head|tail": Program("read*", "-n|--lines= -c|--bytes= -f|--follow?= --pid=", shortens=True),
    "less|more|bat|batcat": Program("read*", "-p|--pattern= -l|--language= -r|--line-range?="),
    "nl": Program("read*", "-b= -w= -s= -v= -n= -i="),
    "cut": Program("read*", "-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes=", shortens=True),
    "paste": Program("read*", "-d|--delimiters="),
    "sort": Program("read*", "-o|--output=write -k|--key= -t|--field-separator= -S= -T=", shortens=True),
    "uniq": Program("read write", "-f|--skip-fields= -s|--skip-chars= -w|--check-chars="),
    "xxd": Program("read write", "-l|-len= -s|-seek= -c|-cols= -g= -o= -n="),
    "base64": Program("read*", "-w|--wrap= -o|--output=write"),
    "iconv": Program("read*", "-f|--from-code= -t|--to-code= -o|--output=write"),
    "diff": Program(
        "read*",
        "-r|--recursive -x|--exclude= -I|--ignore-matching-lines= -U= -C= -L|--label=",
        when={"-r": "tree*"},
    ),
    "grep|egrep|fgrep|ggrep|zgrep": Program(
        "pattern read*",
        f"{_SEARCHING} -r|-R|--recursive|--dereference-recursive --include=include --exclude= --exclude-dir="
        " --exclude-from=read -d|--directories= -D|--devices= --color|--colour?= --label= --binary --binary-files=",
        when={"-r": "pattern search*"},
        shortens=True,
    ),
    "rg": Program(
        "pattern search*",
        f"{_SEARCHING} -g|--glob|--iglob=include -t|--type= -T|--type-not= --type-add= -r|--replace= -j|--threads="
        " -d|--max-depth= -M|--max-columns= -E|--encoding= --color= --colors= --sort= --sortr= --max-filesize="
        " --ignore-file=read --pre= --engine= --files",
        when={"--files": "text* -g|--glob|--iglob=text"},
    ),
    "ast-grep": Program("read*", "-p|--pattern= -r|--rewrite= -l|--lang=", partial=True),
    "ag|ack": Program("pattern search*", "-A= -B= -C= -m= -G= -g=pattern --ignore= --ignore-dir="),
    "sed|gsed": Program(
        "pattern read*",
        "-e|--expression=pattern -f|--file=patternfile -i|-I|--in-place?=suffix -n|--quiet --line-length=",
        when={"-i": "pattern edit*"},
        shortens=True,
    ),
    "awk|gawk|mawk|nawk": Program(
        "code read*",
        "-F|--field-separator= -v|--assign= -f|--file=patternfile -e|--source=code -i|--include=",
        when={"-i": "code edit*"},
    ),
    "jq|gojq": Program(
        "pattern read*",
        "-f|--from-file=patternfile --arg|--argjson=text,text --slurpfile|--rawfile=text,read --indent= -L=",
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
