"""Commands and risky searches run in child processes, watched by one thread.

The children import `loop`, `channel`, `fairness`, `shells`, `spawner` and `searcher`, which keep to the standard
library so that they start fast.
"""
