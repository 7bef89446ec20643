"""The hosts that a call names, and `connects`."""

import pytest

from tests.operations.kit import misjudged, read
from tests.operations.test_validation import problems


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("curl -sS -H 'Host: x.org' -o x.html HTTPS://me:pw@A.org.:8443/x?y=@z b.org/c", "a.org b.org"),
        ("curl --retry-delay 2 --limit-rate 1k --url a.org -x http://proxy:3128", "a.org proxy"),
        ("curl 'https://a.org#@b.org' 'https://c.org?@b.org'", "a.org c.org"),
        ("curl 'https://a.org\\@b.org'", "b.org a.org"),
        ("curl https://a.org/$P localhost:$PORT https://me:$TOKEN@b.org", "a.org localhost b.org"),
        ("curl 127.1 0x7f000001 http://[::1]:80 http://[::ffff:10.0.0.1]", "127.0.0.1 ::1 10.0.0.1"),
        ("curl $URL", "…"),
        ("socat - TCP:a.org:80", "…"),
        ("https_proxy=http://proxy:3128 curl a.org", "a.org proxy"),
        ("curl https://$SUB.a.org", "…"),
        ("curl https://a.org$REST", "…"),
        ("curl 'https://{a,b}.org' https://%61.org", "…"),
        ("curl -K requests.txt", "…"),
        ("curl --connect-to a.org:443:b.org:443 https://a.org", "… a.org"),
        ("cat urls | xargs wget -q", "…"),
        ("wget -nv -t 3 -O a.zip https://a.org/a.zip", "a.org"),
        ("http POST a.org/users name=b", "a.org"),
        ("ssh -p 22 -J me@jump,other -o BatchMode=yes me@a.org curl b.org", "jump other a.org b.org"),
        ("ssh -o HostName=b.org a.org", "… a.org"),
        ("scp -P 22 a.txt ./b:c me@a.org:/srv", "a.org"),
        ("rsync -av --exclude x:y rsync://a.org/m b.org::m '[::1]:c' d", "a.org b.org ::1"),
        ("scp a.txt $TARGET", "…"),
        ("nc -zw 2 a.org 80", "a.org"),
        ("git clone -b main git@a.org:me/x.git x", "a.org"),
        ("git push https://a.org/x HEAD:main", "a.org"),
        ("git remote add up ssh://git@a.org:22/x", "a.org"),
        ("psql -h a.org shop; psql postgres://me@b.org/shop", "a.org b.org"),
        ("pip install -i https://a.org/simple git+https://b.org/x requests", "a.org b.org"),
        ("echo a > /dev/tcp/a.org/80", "a.org"),
        (("webfetch", {"url": " https://A.org/x"}), "a.org"),
        (("browse", {"url": ("a.org", "https:b.org", 3)}), "a.org b.org"),
    ],
)
def test_hosts(call, expected):
    assert " ".join(host for operation in read(call) for host in operation.hosts) == expected


@pytest.mark.parametrize(
    "call",
    [
        "git push origin HEAD:main; git clone ../x; git commit -m https://a.org",
        "echo https://a.org | grep https://a.org",
        "curl --version; curl file:///a",
        "rsync -a a/ b/$NAME; docker cp web:/a b",
        "nc -l 8000; psql -h /run/postgresql",
        ("browse", {"url": "about:blank"}),
    ],
)
def test_other_words_are_no_hosts(call):
    assert [operation.hosts for operation in read(call) if operation.hosts] == []


def test_an_allow_list_is_judged_host_by_host():
    match = {"connects": ["*", "!localhost", "!*.GitHub.com", "gist.github.com"]}
    hits = ["curl github.com b.org", "curl notgithub.com", "curl github.com.b.org", "curl gist.github.com", "curl $URL"]
    misses = [
        "curl github.com api.github.com",
        "curl 127.0.0.2:80 [::1] 0.0.0.0",
        "ls",
        ("fetch", {"url": "localhost"}),
    ]
    assert misjudged(match, hits, misses) == []


def test_an_unknown_host_is_selected_only_by_a_star():
    assert misjudged({"connects": ["*.org", "?*", "[::1]"]}, ["curl a.org", "ssh ::1"], ["curl $URL"]) == []
    assert misjudged({"connects": ["*", "!?*"]}, ["curl $URL"], ["curl a.org"]) == []


def test_a_file_url_is_a_path():
    assert misjudged({"reads": "/a b"}, ["curl file:///a%20b", ("fetch", {"url": "FILE:///a%20b"})], []) == []


@pytest.mark.parametrize("entry", ["https://a.org", "a.org/x", "a.org:443", "me@a.org", "[::1]:80", "a.org b.org"])
def test_an_entry_that_could_never_match_is_refused(entry):
    [problem] = problems({"connects": entry})
    assert "a host alone" in problem


def test_a_list_must_select_something():
    [problem] = problems({"connects": "!localhost"})
    assert "selects none" in problem
