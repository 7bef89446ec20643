"""Clients of databases, containers, clusters and clouds.

A key or a credential file that a client only signs in with is text here: using it shows it to nobody.
"""

from hookit_actors._operations.programs.description import Program

_CONTAINER = (
    "-e|--env= --env-file=read -u|--user= -w|--workdir= -v|--volume= --mount= -p|--publish= --name= --network|--net="
    " --entrypoint= --platform= -l|--label= -m|--memory= --cpus= --gpus= --restart= -h|--hostname= --add-host="
    " --cap-add= --cap-drop= --device= --security-opt= --shm-size= --tmpfs= --ulimit= --pull= --pid= --ipc= --dns="
    " --volumes-from= --link= --expose= --log-driver= --log-opt= --runtime= --index= --detach-keys="
)
_COMPOSE = "-f|--file=read -p|--project-name= --profile= --env-file=read --project-directory= --dry-run"
_OPENSSL = "-out|-keyout=write -key|-CAkey|-signkey= -subj="
_FORGE = (
    "-R|--repo= -b|--body= -t|--title= -F|--body-file=upload -f|--raw-field= --field=upload --input=read -q|--jq="
    " --json= --template= -X|--method= -H|--header= --hostname=host -m|--message= --notes= --description= -y|--yes"
)

PROGRAMS = {
    "openssl": Program("read*", f"-in=read {_OPENSSL}", bundles=False),
    "openssl x509": Program("text*", f"-in= {_OPENSSL}", bundles=False),  # it shows only a file's certificate
    "openssl s_client": Program("host", "-connect=host -proxy=host -servername=", bundles=False, partial=True),
    "ansible|ansible-playbook": Program("read*", "--private-key|--key-file= --vault-password-file=", partial=True),
    "gcloud": Program("read*", "--key-file|--cred-file= --project= -q|--quiet", partial=True),
    "gsutil|s3cmd": Program("read*", "-m -r|-R|--recursive -d -n|--dry-run -x|--exclude=", partial=True),
    "rclone": Program("read*", "--config= -n|--dry-run", partial=True),
    # The destination may be a bucket or a local path. It counts as read, like any operand of an unknown program.
    "mc": Program("read*", partial=True),
    "mc mirror": Program("tree read", "--exclude= --dry-run", partial=True),
    "mc cp|mv": Program("read*", "-r|--recursive", when={"-r": "tree* read"}, partial=True),
    "psql": Program(
        "address text",
        "-c|--command= -f|--file=read -o|--output=write -d|--dbname=address -h|--host=host -p|--port="
        " -U|--username= -v|--set|--variable= -P|--pset= -F|--field-separator= -R|--record-separator= -T|--table-attr="
        " -L|--log-file=write",
    ),
    "mysql|mariadb|mysqladmin|mariadb-admin": Program(
        "text*", "-e|--execute= -u|--user= -p|--password?= -h|--host=host -P|--port= -D|--database= -S|--socket="
    ),
    "sqlite3|duckdb": Program(
        "read text*", "-cmd|-c= -init=read -separator= -newline= -nullvalue= -mmap= -vfs=", bundles=False
    ),
    "redis-cli|valkey-cli": Program(
        "text*", "-h=host -p= -a|--pass= -n= -u=url -s= --user= -r= -i= --pattern= --eval=read"
    ),
    "mongo|mongosh": Program("read*", "--eval= -u|--username= -p|--password= --host=host --port=", partial=True),
    "docker|podman|nerdctl": Program(
        "text*", "-H|--host=url --context= --config= --log-level= --format= --filter=", partial=True
    ),
    "docker|podman|nerdctl container": Program(partial=True),
    "docker|podman|nerdctl exec|run": Program("text command*", _CONTAINER, remote=True),
    "docker|podman|nerdctl container exec|run": Program("text command*", _CONTAINER, remote=True),
    "docker|podman|nerdctl cp": Program("tree* into", has_containers=True),
    "docker|podman|nerdctl compose": Program("text*", _COMPOSE, partial=True),
    "docker|podman|nerdctl compose exec|run": Program("text command*", _CONTAINER, remote=True),
    "docker|podman|nerdctl compose down|rm": Program("text*", "-f|--force -v|--volumes --rmi= -t|--timeout="),
    "docker-compose|podman-compose": Program("text*", _COMPOSE, partial=True),
    "docker-compose|podman-compose exec|run": Program("text command*", _CONTAINER, remote=True),
    "docker-compose|podman-compose down|rm": Program("text*", "-f|--force -v|--volumes --rmi= -t|--timeout="),
    "kubectl|oc": Program(
        "text*",
        "-n|--namespace= --context= --cluster= --kubeconfig= -f|--filename=read -l|--selector= -o|--output="
        " -c|--container= --from-file|--from-env-file=read --dry-run?= -A|--all-namespaces --all",
        partial=True,
    ),
    "kubectl|oc exec": Program("text command*", remote=True),
    "kubectl|oc cp": Program("tree* into", has_containers=True),
    "helm": Program(
        "text*", "-n|--namespace= --kube-context= --kubeconfig= -f|--values=read --set= --dry-run?=", partial=True
    ),
    "terraform|tofu|terragrunt": Program(
        "text*", "-chdir=cd -var= -var-file= -target= -out=write -state= -auto-approve", bundles=False, partial=True
    ),
    "aws": Program(
        "read*",
        "--profile= --region= --output= --query= --endpoint-url=url --exclude= --include= --key= --prefix="
        " --dryrun --dry-run --recursive --delete --no-cli-pager --no-paginate --no-sign-request --debug",
        partial=True,
    ),
    "gh|glab": Program("text*", _FORGE, partial=True),
    "gh api|status|search": Program(partial=True, changes="nothing"),
    "gh pr|issue|run|repo|workflow|auth": Program(partial=True),
    "gh pr|issue|run|repo|workflow|auth view|list|status|diff|checks|watch": Program(partial=True, changes="nothing"),
    "gh gist|release": Program("read*", partial=True),
}
