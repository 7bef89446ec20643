"""Programs that only macOS has."""

from hookit_actors._operations.programs.description import Program

PROGRAMS = {
    "arch": Program("command*", "-arch= -d= -e=", bundles=False),
    "xcrun": Program(
        "command*",
        "-sdk|--sdk= -toolchain|--toolchain= -f|-find|--find",
        when={"-f": "text*"},
        bundles=False,
    ),
    "caffeinate": Program("command*", "-t= -w="),
    "sandbox-exec": Program("command*", "-f=read -n= -p= -D="),
    "taskpolicy": Program("command*", "-c= -d= -g= -t= -l= -p="),
    "launchctl": Program(),
    "launchctl asuser|bsexec": Program("text command*"),
    "osascript": Program("read text*", "-e=code -l= -s=", when={"-e": "text*"}),
    # It copies what is in a folder, and not the folder itself.
    "ditto": Program(
        "tree* into",
        "-c -x --arch= --bom=read --zlibCompressionLevel=",
        when={"-c": "tree write", "-x": "read* inside"},
    ),
    "plutil": Program(
        "read*",
        "-convert= -create= -remove= -insert= -replace= -extract=text,text -expect= -type= -o=write -e="
        " -string|-integer|-float|-date|-data|-bool|-xml|-json=",
        when={"-o": "read*", "-convert -insert -replace -remove -create": "edit*"},
        bundles=False,
    ),
    "PlistBuddy|plistbuddy": Program("edit", "-c="),
    "xattr": Program("text*", "-w=text,text -d= -p= -c", when={"-w -d -c": "amend*"}),
    "textutil": Program("read*", "-convert= -cat= -output=write -extension= -encoding= -format=", bundles=False),
    "md5": Program("read*", "-s=", changes="nothing"),
    "pbcopy|pbpaste|sw_vers|mdfind|mdls": Program(changes="nothing"),
    "newfs_apfs|newfs_hfs|newfs_msdos|newfs_exfat": Program("write*", "-v= -b= -F="),
}
