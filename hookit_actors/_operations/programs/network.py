"""Programs that transfer files, log in elsewhere or probe a host.

A key or a credential file that a client only signs in with is text here: using it shows it to nobody.
"""

from hookit_actors._operations.programs.description import Program

_SSH = "-c= -F= -i= -J=host -o=sshoption"
_CURL_TEXT_VALUES = (
    "-X|--request= --data-raw= --form-string= -u|--user= -A|--user-agent= -e|--referer= -m|--max-time= -r|--range="
    " -C|--continue-at= -E|--cert= -U|--proxy-user= -P|--ftp-port= -Q|--quote= -Y|--speed-limit= -y|--speed-time="
    " -t|--telnet-option= -z|--time-cond= --key= --cacert= --capath= --netrc-file= --unix-socket= --proto= --retry="
    " --retry-delay= --retry-max-time= --connect-timeout= --abstract-unix-socket= --aws-sigv4= --cert-type= --ciphers="
    " --create-file-mode= --crlfile= --curves= --delegation= --dns-interface= --dns-ipv4-addr= --dns-ipv6-addr="
    " --engine= --etag-compare= --expect100-timeout= --ftp-account= --ftp-alternative-to-user= --ftp-method="
    " --ftp-ssl-ccc-mode= --happy-eyeballs-timeout-ms= --hostpubmd5= --hostpubsha256= --interface= --keepalive-time="
    " --key-type= --krb= --limit-rate= --local-port= --login-options= --mail-auth= --mail-from= --mail-rcpt="
    " --max-filesize= --max-redirs= --noproxy= --oauth2-bearer= --parallel-max= --pass= --pinnedpubkey= --pubkey="
    " --proto-default= --proto-redir= --proxy-cacert= --proxy-capath= --proxy-cert= --proxy-cert-type= --proxy-key="
    " --proxy-ciphers= --proxy-crlfile= --proxy-key-type= --proxy-pass= --proxy-pinnedpubkey= --proxy-service-name="
    " --proxy-tls13-ciphers= --proxy-tlsauthtype= --proxy-tlspassword= --proxy-tlsuser= --rate= --request-target="
    " --sasl-authzid= --service-name= --socks5-gssapi-service= --tftp-blksize= --tls-max= --tls13-ciphers="
    " --tlsauthtype= --tlspassword= --tlsuser="
)
_WGET_TEXT_VALUES = (
    "-U|--user-agent= -T|--timeout= -t|--tries= -w|--wait= -Q|--quota= -l|--level= -A|--accept= -R|--reject= -n="
    " -D|--domains= -I|--include-directories= -X|--exclude-directories= --post-data= --body-data= --method= --header="
    " --referer= --user= --password= --http-user= --http-password= --ftp-user= --ftp-password= --proxy-user="
    " --proxy-password= --load-cookies= --certificate= --certificate-type= --private-key= --private-key-type="
    " --ca-certificate= --ca-directory= --crl-file= --pinnedpubkey= --secure-protocol= --progress= --report-speed="
    " --bind-address= --start-pos= --dns-timeout= --connect-timeout= --read-timeout= --limit-rate= --waitretry="
    " --restrict-file-names= --prefer-family= --local-encoding= --remote-encoding= --cut-dirs= --default-page="
    " --compression= --max-redirect= --retry-on-http-error= --accept-regex= --reject-regex= --regex-type= --backups="
    " --exclude-domains= --follow-tags= --ignore-tags="
)
_RSYNC_TEXT_VALUES = (
    "-e|--rsh= -f|--filter= -T|--temp-dir= -B|--block-size= -M|--remote-option= -@|--modify-window= --exclude="
    " --include= --rsync-path= --chmod= --chown= --usermap= --groupmap= --port= --timeout= --contimeout= --bwlimit="
    " --max-size= --min-size= --max-delete= --max-alloc= --link-dest= --compare-dest= --copy-dest= --backup-dir="
    " --partial-dir= --suffix= --password-file= --info= --debug= --stderr= --checksum-choice|--cc= --checksum-seed="
    " --compress-choice|--zc= --compress-level|--zl= --skip-compress= --copy-as= --address= --sockopts= --outbuf="
    " --out-format= --log-file-format= --stop-after= --stop-at= --protocol= --iconv="
)
_HTTPIE = Program("url upload*", "-o|--output=write -a|--auth= -A|--auth-type= -p|--print= --timeout= --proxy=anyhost")

PROGRAMS = {
    "curl": Program(
        "url*",
        f"{_CURL_TEXT_VALUES} --url=url -O|--remote-name --remote-name-all -o|--output=write --output-dir=inside"
        " -D|--dump-header=write -c|--cookie-jar=write --trace=write --trace-ascii=write --stderr=write --libcurl=write"
        " --etag-save=write --alt-svc=write --hsts=write -T|--upload-file=read -b|--cookie= -K|--config=hostfile"
        " -d|--data|--data-binary|--data-ascii|--data-urlencode|--json=upload -F|--form=upload --url-query=upload"
        " --variable=upload -H|--header=atfile --proxy-header=atfile -w|--write-out=atfile -x|--proxy=url --doh-url=url"
        " --preproxy|--proxy1.0|--socks4|--socks4a|--socks5|--socks5-hostname=url --dns-servers=host"
        " --resolve=anyhost --connect-to=anyhost",
        when={"-O --remote-name-all": "url* +here"},
    ),
    "wget": Program(
        "url* +here",
        f"{_WGET_TEXT_VALUES} -O|--output-document=write -o|--output-file=write -a|--append-output=write --spider"
        " --save-cookies=write --rejected-log=write --warc-file=write -P|--directory-prefix=inside -e|--execute="
        " -i|--input-file=hostfile --config=hostfile -B|--base=url --post-file|--body-file=read",
        when={"--spider": "url*"},
    ),
    "aria2c": Program("url* +here", "-o|--out=write -d|--dir=inside -i|--input-file=hostfile -x= -s= -j= -k="),
    "lynx|links|w3m": Program("url*", "-width= -cols= -T= -o=", bundles=False),
    "http|https|xh|xhs": _HTTPIE,
    "http|https|xh|xhs GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|get|post|put|patch|delete|head": _HTTPIE,
    "ssh": Program(
        "host script*",
        f"{_SSH} -b= -B= -D= -E=write -e= -I= -L= -l= -m= -O= -p= -P= -Q= -R= -S= -W=host -w=",
        remote=True,
        runs_input=True,
    ),
    "mosh": Program("host command*", "--ssh= -p|--port= --server=", remote=True),
    "scp": Program("read* into", f"{_SSH} -r -P= -l= -S= -D= -X=", when={"-r": "tree* into"}, has_hosts=True),
    "sftp": Program("host text*", f"{_SSH} -P= -b=read -B= -D= -l= -R= -S= -s= -X="),
    "rsync": Program(
        "tree* into",
        f"{_RSYNC_TEXT_VALUES} --exclude-from=read --include-from=read --files-from=read --early-input=read"
        " --read-batch=read --write-batch|--only-write-batch=write --log-file=write -n|--dry-run --remove-source-files"
        " --list-only --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded",
        when={"-n --list-only": "address*", "--remove-source-files": "move* into", "--delete": "tree* mirror"},
        has_hosts=True,
    ),
    # Servers of a folder's files, by default those of the current folder.
    "http.server|SimpleHTTPServer": Program(
        "text search*", "-d|--directory=tree -b|--bind= -p|--protocol=", when={"-d": "text*"}, shortens=True
    ),
    "busybox httpd": Program("search*", "-h=tree -p= -c=read -u= -r=", when={"-h": "text*"}),
    "caddy": Program("read*", partial=True),
    "caddy file-server": Program("search*", "-r|--root=tree -l|--listen= -d|--domain=", when={"-r": "text*"}),
    "serve|http-server|live-server": Program(
        "search*", "-l|--listen= -p|--port= -a|--host= -c|--config= -P|--proxy=url -C|--cert= -K|--key= --ssl-key="
    ),
    "ssh-add": Program(),
    "ssh-copy-id": Program("host", "-i= -p= -F= -t= -o=sshoption"),
    "ssh-keyscan": Program("host*", "-p= -t= -T= -O= -f=hostfile"),
    "ssh-keygen": Program(
        "text*",
        "-f=write -t= -b= -C= -N= -P= -l -y -F= -R= -a= -D= -E= -I= -M= -m= -n= -O= -r= -s= -V= -w= -Y= -Z= -z=",
        when={"-l -y -F": "text* -f=text"},
    ),
    "nc|ncat|netcat": Program(
        "host text*",
        "-l|--listen -I= -i= -M= -m= -O= -P= -p= -q= -s= -T= -V= -W= -w= -X= -G= -x|--proxy=host -e|--exec=script"
        " -U|--unixsock",
        when={"-l -U": "text*"},
    ),
    "socat": Program("anyhost*"),
    "telnet|ftp|lftp": Program("host text*", "-l= -b= -e= -n?= -u= -p?= -P="),
    "ping|ping6": Program("host*", "-c= -i= -I= -l= -m= -M= -p= -Q= -s= -S= -t= -w= -W=", changes="nothing"),
    "traceroute|tracepath|mtr": Program("host text*", "-c= -f= -i= -m= -p= -q= -s= -w="),
    "nslookup|host": Program("host host", "-t= -c= -W= -R= -N=", changes="nothing"),
}
