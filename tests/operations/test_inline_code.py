"""The paths that code in another language plainly uses."""

import pytest

from tests.operations.kit import effects, read


@pytest.mark.parametrize(
    ("interpreter", "code", "expected"),
    [
        ("python3", "print(open('a', encoding='ascii').read(), open(\"b\", mode=\"rb\"))", "r:a r:b"),
        ("python3 -", "json.dump(x, open('a', 'w')); open('b', 'a'); open('c', 'r+')", "r:c w:a w:b w:c"),
        ("python3", "name = 'a'\ntext = open(name).read()\nopen(name, 'w').write(text)", "r:a w:a"),
        ("python3", "p = Path('a') / 'b'\np.write_text(p.read_text())\nPath('c').unlink()", "r:a/b w:a/b d:c"),
        ("python3", "Path('a').open('w'); shutil.copy('b', 'c'); os.rename('d', 'e')", "r:b w:a w:c w:e d:d"),
        ("python3", "shutil.rmtree(Path.home()); os.remove(os.path.expanduser('~/a'))", "d:/home/me d:/home/me/a"),
        ("python3", "open(os.path.join(root, '.env')); open(f'{root}/a'); open(root + '/b')", "r:…/.env r:…/a r:…/b"),
        ("python3", "open(name); names.remove('/a'); out.write('/b'); text.replace('/c', '/d'); print('/e')", ""),
        ("python3", "os.unlink('a'); gzip.open('b', 'wb'); print(x > 'c')", "w:b d:a"),
        ("python3 tool.py", "open('a')", "r:tool.py"),
        ("python3 -m json.tool", "open('a')", ""),
        ("node", "require('fs').rmSync('/', {recursive: true}); fs.readFileSync('a', 'utf8')", "r:a d:/"),
        ("node", "fs.writeFileSync(path.join(os.homedir(), `a`), text)", "w:/home/me/a"),
        ("ruby", "File.write('a', File.read('b')); FileUtils.rm_rf 'c'", "r:b w:a d:c"),
        ("perl", "open(F, 'in'); open(G, '>b'); open(my $h, '<', 'c'); unlink 'd';", "r:in r:c w:b d:d"),
        ("php", "file_put_contents('a', file_get_contents('b'));", "r:b w:a"),
    ],
)
def test_code_as_input(interpreter, code, expected):
    assert effects(f"{interpreter} <<'E'\n{code}\nE") == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("cd /a && python -c \"open('b', 'w')\"", "w:/a/b"),
        ("F=a; node -e \"fs.unlinkSync('$F')\"", "d:a"),
        ("deno eval 'Deno.readTextFileSync(\"a\")'", "r:a"),
        ('awk \'{ getline line < "a"; print line > "b" }\'', "r:a w:b"),
        ("docker exec web python -c \"open('a')\"", ""),
    ],
)
def test_code_as_a_word(script, expected):
    assert effects(script) == expected


def test_a_path_cannot_be_doubled_without_end():
    [operation] = read("python <<'E'\na = 'x'\n" + "a = a + a\n" * 100 + "open(a + '/b')\nE")
    assert len("".join(operation.reads)) < 5_000
