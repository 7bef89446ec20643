"""Programs that make, move, copy, pack and delete files."""

from hookit_actors._operations.programs.description import Program

_COPYING = "-t|--target-directory=folder -T|--no-target-directory -S|--suffix= -b --backup?= -f|--force -v|--verbose"
_OWNING = "-R|--recursive --reference=pattern --from= --no-preserve-root"

PROGRAMS = {
    "rm": Program(
        "delete*",
        "-r|-R|--recursive -f|--force -d|--dir -i -I --interactive?= -v|--verbose --no-preserve-root --help",
        shortens=True,
        changes="named",
    ),
    "rmdir|unlink": Program("delete*", "-p|--parents", shortens=True, changes="named", changes_more="-p"),
    "trash|trash-put|trash-cli|rimraf|del-cli|premove|srm": Program("delete*"),
    "shred": Program(
        "write*",
        "-n|--iterations= -s|--size= --random-source=read -u --remove?= -z|--zero -f|--force",
        when={"-u --remove": "delete*"},
        shortens=True,
    ),
    "cp": Program(
        "read* into",
        f"{_COPYING} -r|-R|--recursive -a|--archive -n|--no-clobber --preserve?= --no-preserve= --sparse="
        " --parents -d -P|--no-dereference -s|--symbolic-link -l|--link",
        when={"-T": "tree write", "-r -a": "tree* into"},
        shortens=True,
        changes="named",
        # These make backups or links, or write through the links inside the destination.
        changes_more="-b --backup -S -r -a --parents -d -P -s -l --preserve",
    ),
    "mv": Program(
        "move* into",
        f"{_COPYING} -n|--no-clobber",
        when={"-T": "move write"},
        shortens=True,
        changes="named",
        changes_more="-b --backup -S",
    ),
    "ln": Program(
        "read* into",
        f"{_COPYING} -s|--symbolic -n|-h|--no-dereference",
        when={"-T -n": "read write"},
        shortens=True,
    ),
    "install": Program(
        "read* into",
        f"{_COPYING} -d|--directory -m|--mode= -o|--owner= -g|--group= --strip-program=",
        when={"-d": "create*"},
        shortens=True,
    ),
    "mkdir": Program("create*", "-m|--mode= -p|--parents", shortens=True, changes="named"),
    "mkfifo": Program("write*", "-m|--mode="),
    "mktemp": Program("text*", "-p= --tmpdir?= --suffix="),
    "touch": Program("amend*", "-d|--date= -r|--reference= -t= -A= --time=", shortens=True, changes="named"),
    "truncate": Program("write*", "-s|--size= -r|--reference=", shortens=True, changes="named"),
    "fallocate": Program("write*", "-l|--length= -o|--offset="),
    "tee|sponge": Program("write*", "-a|--append", when={"-a": "amend*"}, changes="named"),
    "dd": Program("keyed*", "if=read of=write"),
    # A mode such as `-x` looks like an option, and stands in for the first operand.
    "chmod": Program(
        "pattern amend*",
        f"{_OWNING} -r|-w|-x|-X|-s|-t?=pattern -H -L",
        shortens=True,
        changes="named",
        changes_more="-H -L",
    ),
    "chown|chgrp": Program("pattern amend*", _OWNING, shortens=True),
    "chattr|chflags": Program("pattern amend*", "-R -i|-a?=pattern -v= -p="),
    "setfacl": Program("amend*", "-m|--modify= -x|--remove= -R|--recursive"),
    "mkfs|mke2fs|mkswap|mkntfs|mkdosfs|mkfs.ext2|mkfs.ext3|mkfs.ext4|mkfs.xfs|mkfs.btrfs|mkfs.vfat|mkfs.fat"
    "|mkfs.exfat|mkfs.ntfs|mkfs.f2fs|blkdiscard": Program(
        "write*", "-t|--type= -L= -U= -b= -E= -O= -d= -m= -e= -g= -G= -i= -I= -J= -l= -M= -N= -o= -r= -T= -z="
    ),
    "wipefs": Program(
        "text*",
        "-a|--all -o|--offset= -t|--types= -O|--output= -n|--no-act",
        when={"-n": "text*", "-a -o": "write*"},
    ),
    "tar|bsdtar": Program(
        "text*",
        "-c|--create -r|--append -u|--update -x|--extract|--get -t|--list -f|--file=read -C|--directory=base"
        " -T|--files-from=read -X|--exclude-from=read --exclude= --transform= --strip-components= --owner= --group="
        " --mtime= -I|--use-compress-program= -b|--blocking-factor= -O|--to-stdout --remove-files"
        " -g|--listed-incremental=edit --add-file=tree --index-file=write --to-command=script --checkpoint?="
        " --checkpoint-action= -F|--info-script= -H|--format= -K|--starting-file= -L|--tape-length= -V|--label="
        " -N|--newer|--after-date= --newer-mtime= --mode= --sort= --suffix= --xform= --warning= --level= --pax-option="
        " --exclude-tag= --exclude-ignore= --record-size= --quoting-style= --owner-map= --group-map=",
        when={
            "--remove-files": "delete* -f|--file=write",
            "-c -r -u": "tree* -f|--file=write",
            "-O": "read*",
            "-x": "text* -C|--directory=inside +here",
        },
        shortens=True,
        dashless=True,
    ),
    "zip": Program(
        "write read*",
        "-r|--recurse-paths -x|--exclude= -i|--include= -P|--password= -m|--move -b|--temp-path= -n|--suffixes="
        " -O|--output-file=write -s|--split-size= -t|--from-date= -tt|--before-date= -Z|--compression-method=",
        when={"-m": "write delete*", "-r": "write tree*"},
    ),
    "unzip": Program("read text* +here", "-d=inside -x= -P= -l -p -c -t -v -Z", when={"-l -p -c -t -v -Z": "read"}),
    "7z|7za|7zz": Program("read*", "-o?=inside -p?= -x?=", partial=True),
    "7z|7za|7zz x|e": Program("read text* +here"),
    "7z|7za|7zz a|u": Program("write tree*"),
    "gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd": Program(
        "edit*",
        "-c|--stdout -l|--list -t|--test -S|--suffix= -T|--threads= -o=write -F|--format= -M|--memory=",
        when={"-c -l -t -o": "read*"},
    ),
    "patch": Program(
        "edit read",
        "-i|--input=read -o|--output=write -d|--directory=cd -p|--strip= -F|--fuzz= -r|--reject-file=write --dry-run"
        " -B|--prefix= -D|--ifdef= -g|--get= -V|--version-control= -Y|--basename-prefix= -z|--suffix=",
        when={"--dry-run": "read*"},
    ),
    "split": Program(
        "read text*",
        "-l|--lines= -b|--bytes= -C|--line-bytes= -n|--number= -a|--suffix-length= -t|--separator= --additional-suffix="
        " --filter=script",
    ),
    "csplit": Program("read text*", "-b|--suffix-format= -f|--prefix= -n|--digits="),
    # These look at names and sizes, and at no file's contents.
    "ls|dir|eza|exa|stat|du|df|readlink|realpath|basename|dirname|lsattr|getfacl|lsblk": Program(changes="nothing"),
    "lsof": Program("text*", "-D=", changes="named", changes_more="-D"),
    "tree": Program("text*", "-o=write -L= -I= -P= -H= -T= -R", changes="named", changes_more="-R"),
    # `launchers.py` takes out the commands that it runs.
    "fd": Program(
        "text*",
        "-e|--extension= -t|--type= -E|--exclude= -d|--max-depth= --min-depth= --exact-depth= --max-results= -S|--size="
        " --changed-within|--newer= --changed-before|--older= -o|--owner= --and= --ignore-file= -c|--color="
        " -j|--threads= --batch-size= --path-separator= --format= --search-path= --base-directory=cd",
        changes="named",
    ),
    # `launchers.py` reads the expression, and looks here for the tests that take values.
    "find": Program(
        options="-name|-iname|-path|-ipath|-wholename|-iwholename|-regex|-iregex|-lname|-ilname|-regextype="
        " -type|-xtype|-size|-perm|-user|-group|-uid|-gid|-links|-inum|-samefile|-fstype|-maxdepth|-mindepth="
        " -mtime|-atime|-ctime|-mmin|-amin|-cmin|-newer|-anewer|-cnewer|-newermt|-printf="
        " -execdir -okdir -L -H -follow -f -fprint|-fprint0|-fls=write -fprintf=write,text -files0-from=read"
        " -newerct|-newerat|-used|-context=",
        bundles=False,
        changes="named",
        changes_more="-execdir -okdir -L -H -follow -files0-from -f",
    ),
}
