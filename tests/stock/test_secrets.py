"""Secrets are found by their shape, and ordinary commands stay readable."""

import pytest

from hookit_actors.stock._secrets import hide_secrets

SECRET = "q7Lm2Xw9Rt4Vb8Nc3Kd6"


@pytest.mark.parametrize(
    "text",
    [
        "git push https://bob:@@@example.org/a.git",
        "git push https://@@@example.org/a.git",
        "git push https://@@:x-oauth-basic@example.org/a.git",
        "psql postgres://app:p@ss@@@db/app",
        "git push https://bob:a/@@@example.org/a.git",
        "gh secret set STRIPE_KEY --body @@",
        "echo @@ | gh secret set STRIPE",
        "echo -n '@@' | docker login -u me --password-stdin",
        "echo @@ | sudo -S ls",
        "gh auth login --with-token <<< @@",
        "redis-cli -u redis://:@@@cache",
        "curl 'https://example.org/?a=1&access_token=@@&b=2'",
        "curl 'https://example.org/?key=@@'",
        "curl -H 'Authorization: Basic @@' x",
        'curl -H "authorization:token @@" x',
        "curl -H 'X-Api-Key: @@' x",
        "curl -H 'Cookie: a=1; id=@@' x",
        "curl -su bob:@@ x",
        "curl --user 'bob:@@' x",
        'curl -d "{\\"password\\": \\"a @@\\"}" x',
        """curl -d '{"apiKey":"@@"}' x""",
        "export DEPLOY_TOKEN=@@",
        "export DEPLOY_TOKEN='two @@'",
        'PGPASSWORD="two @@" psql',
        "KEY=@@ make",
        "DB_PASS=a'@@' make",
        "os.environ['STRIPE_KEY'] = '@@'",
        "client_secret: @@",
        "deploy --api-key @@",
        "deploy --token=@@",
        "npm config set //registry.example.org/:_authToken @@",
        "mysql -u root -p@@ app",
        "sshpass -p @@ ssh x",
        "docker login -u bob -p @@",
        "ALTER USER app PASSWORD '@@'",
        "echo ghp_@@@@",
        "-----BEGIN RSA PRIVATE KEY-----\n@@@@\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_is_hidden(text):
    hidden = hide_secrets(text.replace("@@", SECRET))
    assert "[redacted]" in hidden
    assert SECRET[:6] not in hidden
    assert SECRET[-6:] not in hidden


@pytest.mark.parametrize(
    "text",
    [
        "git push ssh://git@example.org:22/a.git",
        "curl http://localhost:8000/@me",
        'curl -H "Authorization: Bearer $TOKEN" x',
        'GH_TOKEN="${OTHER_TOKEN}" gh pr list',
        "sorted(rows, key=len)",
        "max_tokens=100 TOKEN_URL=https://example.org TOKENIZER=bpe",
        "if token == other: pass",
        "docker login --password-stdin example.org",
        "mkdir -p src && mysql -p app",
        "pytest tests/test_token.py::test_password -k monkey=1",
    ],
)
def test_ordinary_text_stays(text):
    assert hide_secrets(text) == text


def test_a_secret_that_the_limit_cuts_is_hidden_whole():
    assert hide_secrets(f"see ghp_{SECRET * 2} and more", limit=12) == "see [redacted]"


@pytest.mark.parametrize("piece", ["a", "://a:", 'token=\\"', "--a", "curl ", "set a", "https://", "_key ", "cookie "])
def test_no_text_makes_a_pattern_run_away(piece):
    assert hide_secrets(piece * 50_000)  # Quadratic work would outlast the test's timeout.
