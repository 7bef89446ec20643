"""What every agent's folder is built from.

The client imports `answer` and `replies` when it has to answer by itself, so those two keep to its rule: only the
standard library, and relative imports.
"""
