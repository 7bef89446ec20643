"""JavaScript regular expressions. Worker processes import this package, so it keeps to the standard library.

A pattern is parsed as JavaScript (`syntax`) and written out for Python's `re` (`translation`). What `re` cannot express
exactly, such as a lookbehind of varying length, is matched step by step (`backtracking`). The `regress` engine is not
used: it misses `aa` with `^((?:a+)+){2}b?$`, and runs out of memory on `^((?:a?){2})+$`.

`re` holds the GIL and cannot be interrupted, so a search takes the first of these ways that is open:

1. If a text that the pattern requires is absent, it misses at once.
2. If its worst case for this length of text is about a millisecond, it runs in the host.
3. It goes to a worker process.
"""
