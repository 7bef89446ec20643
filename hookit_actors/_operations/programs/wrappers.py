"""Programs whose work is to run another command or a script."""

from hookit_actors._operations.programs.description import Program

_SHELL = Program(
    "read*",
    "-c|--command -s -n -i -o|+o= -O|+O= --rcfile|--init-file=read",
    when={"-c": "script text*", "-s": "text*"},
    hands_over=True,
    runs_input=True,
)

PROGRAMS = {
    "sh|bash|dash|zsh": _SHELL._replace(changes="named", changes_more="-i -O --rcfile"),
    "ksh|ash|mksh|fish|csh|tcsh": _SHELL,
    "source|.": Program("read text*", hands_over=True, runs_input=True),
    "eval": Program("script*"),
    "trap": Program("script text*", "-l -p", when={"-l -p": "text*"}),
    "command": Program("command*", "-v -V -p", when={"-v -V": "text*"}, changes="named"),
    "builtin|nohup|setsid|busybox|toybox|unbuffer|chronic|noglob|nocorrect|valgrind": Program("command*"),
    "fakeroot": Program("command*", "-l|--lib= --faked= -s=write -i=read -b="),
    "exec": Program("command*", "-a="),
    "sudo": Program(
        "command*",
        "-u|--user= -g|--group= -h|--host= -p|--prompt= -C|--close-from= -D|--chdir=cd -R|--chroot= -r|--role="
        " -t|--type= -T|--command-timeout= -U|--other-user= -e|--edit -l|--list -s|--shell -i|--login"
        " --preserve-env?=",
        when={"-e": "edit*", "-l": "text*"},
        shortens=True,
        runs_input=True,
    ),
    "doas|pkexec|run0": Program("command*", "-u|--user= -C="),
    "su|runuser": Program(
        "text*",
        "-c|--command|--session-command=script -s|--shell= -g|--group= -G|--supp-group= -u|--user="
        " -w|--whitelist-environment=",
        when={"-u": "command*"},
    ),
    "env": Program(
        "command*",
        "-u|--unset= -C|--chdir=cd -S|--split-string=script -P= -a|--argv0=",
        shortens=True,
        changes="named",
        changes_more="-S -P -a",
    ),
    "timeout": Program("text command*", "-s|--signal= -k|--kill-after=", shortens=True, changes="named"),
    "time": Program("command*", "-f|--format= -o|--output=write", shortens=True, changes="named"),
    "nice": Program("command*", "-n|--adjustment=", shortens=True, changes="named"),
    "ionice": Program("command*", "-c|--class= -n|--classdata= -p|--pid= -P|--pgid= -u|--uid="),
    "taskset": Program("text command*"),
    "chrt": Program("text command*", "-T|--sched-runtime= -P|--sched-period= -D|--sched-deadline="),
    "stdbuf": Program("command*", "-i|--input= -o|--output= -e|--error="),
    "systemd-run": Program(
        "command*",
        "-u|--unit= -p|--property= -E|--setenv= --uid= --gid= --working-directory=cd --description="
        " --slice= --service-type= --nice= --on-active= --on-calendar= --on-boot="
        " --on-startup= --on-unit-active= --on-unit-inactive= --path-property= --socket-property= --timer-property="
        " -H|--host=host -M|--machine=",
    ),
    "strace|ltrace": Program(
        "command*",
        "-o|--output=write -e= -p|--attach= -s|--string-limit= -u|--user= -E|--env= -P|--trace-path= -b|--detach-on="
        " -I|--interruptible= -a|--columns= -X|--const-print-style= -O= -S= -U= --trace= --signal= --status=",
    ),
    "xvfb-run": Program("command*", "-n|--server-num= -s|--server-args= -e|--error-file=write -f|--auth-file="),
    "flock": Program("text command*", "-w|--timeout|--wait= -E|--conflict-exit-code= -c|--command=script"),
    "script": Program(
        "write command*",
        "-c|--command=script -B|--log-io=write -I|--log-in=write -O|--log-out=write -T|--log-timing=write"
        " -E|--echo= -m|--logging-format= -o|--output-limit= -t|--timing?=",
    ),
    "watch": Program("script*", "-n|--interval= -q|--equexit= -d|--differences?= -x|--exec", when={"-x": "command*"}),
    "hyperfine": Program("script", "-p|--prepare=script -s|--setup=script -c|--cleanup=script -w|--warmup= -r|--runs="),
    "xargs": Program(
        "command*",
        "-I|-J=placeholder -i|--replace?=placeholder -a|--arg-file=read -d|--delimiter= -E= -e|--eof?= -L= -R= -S="
        " -l|--max-lines?= -n|--max-args= -P|--max-procs= -s|--max-chars= --process-slot-var= -0|--null",
        shortens=True,
        changes="named",
        changes_more="--process-slot-var",
    ),
    "parallel": Program(
        "command*",
        "-I=placeholder -a|--arg-file=read -j|--jobs|-P|--max-procs= -n|--max-args= -N= -L= -S|--sshlogin="
        " -d|--delimiter= -C|--colsep= --delay= --timeout= --retries= --halt= --joblog=write --results= --tmpdir="
        " --workdir|--wd=cd --env= --tagstring= -q|--quote --dry-run --block|--block-size= --basefile|--bf= -E="
        " --header= --limit= --load= --memfree= --nice= -J|--profile= --recstart= --recend= --return= -s|--max-chars="
        " --id= --ssh= --sshloginfile|--slf= --transferfile|--tf= --trc= --trim=",
        when={"--dry-run": "text*"},
    ),
    "sshpass": Program("command*", "-p= -f= -d= -P="),
    "chroot": Program("text command*", "--userspec= --groups=", remote=True),
    "tmux": Program(options="-L= -S= -f=", partial=True),
    "tmux new|new-session|new-window|neww|split-window|splitw": Program("script*", "-s= -n= -t= -c=cd -x= -y= -e= -l="),
    # Runners of a project's or a registry's programs.
    "npx|bunx|pnpx": Program("command*", "-p|--package= -c|--call=script -w|--workspace= --prefix= --registry="),
    "uvx": Program("command*", "--from= -w|--with= -p|--python= --index= --index-url= --directory=cd"),
    "cross-env|shx": Program("command*"),
    "dotenv": Program("command*", "-e|-f|--file=read -v= -c="),
    "poetry|pipenv|pdm|hatch|pipx|rye|pixi|conda|mamba|micromamba|bundle|mise|direnv|asdf|rbenv|pyenv": Program(
        "read*", partial=True
    ),
    "poetry|pipenv|pdm|hatch|pipx|rye|pixi run": Program("command*", "--spec= -e|--environment="),
    "conda|mamba|micromamba run": Program("command*", "-n|--name= -p|--prefix= --cwd=cd"),
    "bundle|asdf|rbenv|pyenv exec": Program("command*"),
    "mise exec|x": Program("command*", "-c|--command=script -C|--cd=cd"),
    "direnv exec": Program("text command*"),
    "nix": Program("read*", partial=True),
    "nix develop|shell": Program(options="-c|--command=command", partial=True),
    "nix-shell": Program(options="--run|--command=script -p|--packages", partial=True),
    "microk8s|k3s|k0s": Program("command*"),
    # These give a command its credentials.
    "aws-vault|doppler|op|infisical|dotenvx": Program("read*", partial=True),
    "aws-vault exec": Program("text command*", "-d|--duration= --region= -t|--mfa-token="),
    "doppler|op|infisical|dotenvx run": Program(
        "command*", "-p|--project= -c|--config= -e|--env= --path= -f|--env-file=read --command=script"
    ),
}
