"""What a tool call does. Helper processes import this package, so it needs only the standard library.

A call is read in steps, and the disk is asked only through `disk.py`:

    reading.py     the tool's input: a file tool's path, or a script
    script.py      the script's tree from `bash/`, in order, with `expansion.py` for its words
    commands.py    one command: `arguments.py` by the tables in `programs/`, then `paths.py`, then what it runs
    disk.py        symlinks, wildcards and folders

`match.py` then applies a Hook's `match`, which `validation.py` has checked, to a `CallView` of the Operations.
`clause.py` has the table of its keys, and `criteria.py` says what each key means.
"""
