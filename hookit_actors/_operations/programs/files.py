"""Programs that make, move, copy, pack and delete files."""

from hookit_actors._operations.programs.description import Program

_COPYING = "-t|--target-directory=folder -T|--no-target-directory -S|--suffix= --backup?= -f|--force -v|--verbose"
_OWNING = "-R|--recursive --reference=pattern --from= --no-preserve-root"

PROGRAMS = {
    "rm|grm": Program(
        "delete*",
        "-r|-R|--recursive -f|--force -d|--dir -i -I --interactive?= -v|--verbose --no-preserve-root --help",
        shortens=True,
    ),
    "rmdir|unlink|trash|trash-put|rimraf|srm": Program("delete*"),
    "shred": Program(
        "write*",
        "-n|--iterations= -s|--size= --random-source=read -u --remove?= -z|--zero -f|--force",
        when={"-u --remove": "delete*"},
        shortens=True,
    ),
    "cp|gcp": Program(
        "read* into",
        f"{_COPYING} -r|-R|--recursive -a|--archive -n|--no-clobber --preserve?= --no-preserve= --sparse=",
        when={"-T": "tree write", "-r -a": "tree* into"},
        shortens=True,
    ),
    "mv|gmv": Program("move* into", f"{_COPYING} -n|--no-clobber", when={"-T": "move write"}, shortens=True),
    "ln": Program(
        "read* into",
        f"{_COPYING} -s|--symbolic -n|-h|--no-dereference",
        when={"-T -n": "read write"},
        shortens=True,
    ),
    "install": Program(
        "read* into",
        f"{_COPYING} -d|--directory -m|--mode= -o|--owner= -g|--group=",
        when={"-d": "create*"},
        shortens=True,
    ),
    "rsync": Program(
        "tree* into",
        "-e|--rsh= -f|--filter= --exclude= --include= --exclude-from=read --include-from=read --files-from=read"
        " --rsync-path= --chmod= --chown= --port= --timeout= --bwlimit= --max-size= --min-size= --link-dest="
        " --backup-dir= --suffix= --log-file=write --password-file= -T|--temp-dir= -B|--block-size= -n|--dry-run"
        " --remove-source-files --list-only"
        " --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded",
        when={"-n --list-only": "text*", "--remove-source-files": "move* into", "--delete": "tree* mirror"},
        has_hosts=True,
    ),
    "scp": Program("read* into", "-r -i= -P= -o= -F= -J= -l= -c= -S=", when={"-r": "tree* into"}, has_hosts=True),
    "sftp": Program("text*", "-i= -P= -o= -F= -J= -b=read"),
    "mkdir": Program("create*", "-m|--mode= -p|--parents", shortens=True),
    "mkfifo": Program("write*", "-m|--mode="),
    "mktemp": Program("text*", "-p= --tmpdir?= --suffix="),
    "touch": Program("write*", "-d|--date= -r|--reference= -t= -A=", shortens=True),
    "truncate": Program("write*", "-s|--size= -r|--reference=", shortens=True),
    "fallocate": Program("write*", "-l|--length= -o|--offset="),
    "tee|sponge": Program("write*", "-a|--append"),
    "dd": Program("keyed*", "if=read of=write"),
    # A mode such as `-x` looks like an option, and stands in for the first operand.
    "chmod": Program("pattern write*", f"{_OWNING} -r|-w|-x|-X|-s|-t?=pattern", shortens=True),
    "chown|chgrp": Program("pattern write*", _OWNING, shortens=True),
    "chattr|chflags": Program("pattern write*", "-R -i|-a?=pattern"),
    "setfacl": Program("write*", "-m|--modify= -x|--remove= -R|--recursive"),
    "mkfs|mke2fs|mkswap|mkntfs|mkdosfs|mkfs.ext2|mkfs.ext3|mkfs.ext4|mkfs.xfs|mkfs.btrfs|mkfs.vfat|mkfs.fat"
    "|mkfs.exfat|mkfs.ntfs|mkfs.f2fs|blkdiscard": Program("write*", "-t|--type= -L= -U= -b= -E= -O= -d= -m="),
    "wipefs": Program(
        "text*",
        "-a|--all -o|--offset= -t|--types= -n|--no-act",
        when={"-n": "text*", "-a -o": "write*"},
    ),
    "tar|gtar|bsdtar": Program(
        "text*",
        "-c|--create -r|--append -u|--update -x|--extract|--get -t|--list -f|--file=read -C|--directory=base"
        " -T|--files-from=read -X|--exclude-from=read --exclude= --transform= --strip-components= --owner= --group="
        " --mtime= -I|--use-compress-program= -b|--blocking-factor= -O|--to-stdout --remove-files",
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
        "-r|--recurse-paths -x|--exclude= -i|--include= -P= -m|--move",
        when={"-m": "write delete*", "-r": "write tree*"},
    ),
    "unzip": Program("read text* +here", "-d=inside -x= -P= -l -p -c -t -v -Z", when={"-l -p -c -t -v -Z": "read"}),
    "7z|7za|7zz": Program("read*", "-o?=inside -p?= -x?=", partial=True),
    "7z|7za|7zz x|e": Program("read text* +here"),
    "7z|7za|7zz a|u": Program("write tree*"),
    "gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd": Program(
        "edit*",
        "-c|--stdout -l|--list -t|--test -S|--suffix= -T|--threads= -o=write",
        when={"-c -l -t -o": "read*"},
    ),
    "patch": Program(
        "edit read",
        "-i|--input=read -o|--output=write -d|--directory=cd -p|--strip= -F|--fuzz= -r|--reject-file=write --dry-run",
        when={"--dry-run": "read*"},
    ),
    "split|csplit": Program("read text*", "-l|--lines= -b|--bytes= -n|--number= -a|--suffix-length="),
    # These look at names and sizes, and at no file's contents.
    "ls|dir|eza|exa|stat|du|df|readlink|realpath|basename|dirname|lsattr|getfacl|lsof|lsblk": Program(),
    "tree": Program("text*", "-o=write -L= -I= -P="),
    "fd|fdfind": Program("text*", "-x|--exec=command -X|--exec-batch=command -e|--extension= -t|--type= -E|--exclude="),
    # `launchers.py` reads the expression, and looks here for the tests that take values.
    "find": Program(
        options="-name|-iname|-path|-ipath|-wholename|-iwholename|-regex|-iregex|-lname|-ilname|-regextype="
        " -type|-xtype|-size|-perm|-user|-group|-uid|-gid|-links|-inum|-samefile|-fstype|-maxdepth|-mindepth="
        " -mtime|-atime|-ctime|-mmin|-amin|-cmin|-newer|-anewer|-cnewer|-newermt|-printf="
        " -fprint|-fprint0|-fls=write -fprintf=write,text",
        bundles=False,
    ),
}
