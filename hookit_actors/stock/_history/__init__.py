"""The history of Evaluations, in SQLite.

`observer` makes an `Entry` of each Record (`entries`) and hands it to the `writer`. `hookit log` has the `reader`.
Both know the format from `database` and the files from `files`, and both `upgrade` a file of an earlier format.
"""
