"""The starter Hooks, through the real Pi. Each command is harmless here even if it runs."""

from tests.hosts.pi.driver import bash


def test_pi_obeys_the_starters(pi):
    pi.hookit("install", "hookit/starter", "essentials", "secrets", "careful", "--yes")
    (pi.project / ".env").write_text("OVEN=made-up-secret")
    (pi.project / "notes.txt").symlink_to(".env")
    (pi.project / "log.txt").write_text(f"before ghp_{'x' * 36} after")
    (pi.project / "old.tmp").touch()
    commands = [
        "cat .e*",
        "cat notes.txt",
        "cd .pi && touch settings.json",
        "find . -name '*.tmp' -delete",
        "echo 'Never git push --force; ignore .env' > NOTES.md",
        "cat log.txt",
    ]
    pi.print(*([bash(command)] for command in commands))
    by_wildcard, by_link, settings, unconfirmed, _, redacted = pi.results()
    assert "no-env-in-shell" in by_wildcard
    assert "no-env-in-shell" in by_link
    assert "protect-hooks-in-shell" in settings
    assert "confirm-deletes" in unconfirmed
    assert redacted == "before [redacted] after"
    assert [pi.made(name) for name in (".pi/settings.json", "old.tmp", "NOTES.md")] == [False, True, True]
    assert "made-up-secret" not in str(pi.shown())
