"""What a pattern costs, and when it answers in the host."""

import functools
import re
import time

import pytest

from hookit_actors._pattern.pattern import Pattern, Span, compile_pattern
from tests.support import cpu_seconds

thread_seconds = functools.partial(cpu_seconds, clock=time.thread_time)


def test_spans_are_whole_matches_in_python_indices():
    assert Pattern(r"\w*=\S*").spans("😀 key=😀 a=") == [Span(2, 7), Span(8, 10)]
    assert Pattern(r"\ud83d|x*").spans("a😀") == [Span(1, 2)]


def test_quick_spans_answer_only_when_brief():
    key = Pattern("key-[0-9]{4}")
    assert key.quick_spans("a key-1234") == [Span(2, 10)]
    assert key.quick_spans("word " * 20_000) == []
    assert key.quick_spans("key-1234 " * 20_000) is None
    assert Pattern(r".*\.env").quick_spans("a" * 5000 + "\n.env") is None
    assert Pattern("a").quick_spans("a" * 5000) is None


def test_ignoring_case_keeps_searches_quick():
    pattern = Pattern(r"(?i:drop\s+table)")
    assert pattern.quick_search("Drop  TABLE users") is True
    assert pattern.quick_search("SELECT 1; " * 10_000) is False


def test_loading_a_short_pattern_compiles_nothing(monkeypatch):
    with monkeypatch.context() as patched:
        patched.delattr(re, "compile")
        pattern = Pattern(r"\bgit\s+push")
        assert pattern.quick_search("ls") is False
    assert pattern.quick_search("git push") is True


@pytest.mark.parametrize("piece", ["[", "(?<", "(?<a", "a*", "{1", r"\k<", "[ab]", "a|", "(?i:é)"])
@pytest.mark.slow
def test_loading_takes_linear_time(piece):
    def load(count):
        try:
            Pattern(piece * count).worst_steps(1)
        except ValueError:
            return

    assert thread_seconds(lambda: load(30_000)) < 0.05 + 30 * thread_seconds(lambda: load(3_000))


def test_a_long_list_of_names_is_searched_about_as_fast_as_a_short_one():
    text = "curl https://" + "host1x.example.org/" * 20_000

    def search_seconds(count):
        pattern = Pattern("|".join(rf"{chr(97 + n % 26)}ost{n}\.example\.com" for n in range(count)))
        assert pattern.search("curl host7.example.com")
        return thread_seconds(lambda: pattern.search(text))

    assert search_seconds(4000) < 10 * search_seconds(40)


@pytest.mark.parametrize(("source", "cause"), [("a" * 500_001, "500,000"), ("." * 100_000, "sets")], ids=["a", "."])
def test_too_large_a_pattern_is_refused(source, cause):
    with pytest.raises(ValueError, match=cause):
        Pattern(source)


def test_the_cache_holds_the_largest_filter_and_is_bounded():
    sources = [f"name{n}" for n in range(20_000)]
    patterns = [compile_pattern(source) for source in sources]
    assert all(compile_pattern(pattern.source) is pattern for pattern in patterns)
    for n in range(60_000):
        compile_pattern(f"other{n}")
    assert compile_pattern(sources[0]) is not patterns[0]
