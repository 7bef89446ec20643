"""Commands, and tasks that could run away, are run in helper processes that one thread watches.

In the host are `runner`, `threads`, `jobs`, `child`, `commands`, `batches` and `workers`. The helpers import the other
modules, which keep to the standard library so that they start fast.
"""
