"""The history of Evaluations, in SQLite.

`observer` makes an `Entry` of each Record (`entries`, with `cleaning` and its `allowances`) and hands it to the
`writer`. `hookit log` has the `reader`. Both know the format from `database`, and the files from `files`.
"""
