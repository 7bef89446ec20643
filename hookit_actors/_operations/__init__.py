"""What a tool call does. Helper processes import this package, so it needs only the standard library.

A call is read in steps, of which only the last looks at the disk:

    reading.py     the tool's input: a file tool's path, or a script
    script.py      the script's tree from `bash/`, in order, with `expansion.py` for its words
    commands.py    one command: `arguments.py` by the tables in `programs/`, then `paths.py`, then what it runs
    disk.py        symlinks, wildcards and folders

`match.py` then applies a Hook's `match`, which `validation.py` has checked, to the Operations.
"""
