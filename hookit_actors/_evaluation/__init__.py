"""An Evaluation as a value, and the rules that move it on. Nothing here has I/O, a clock, a thread or a lock.

Read `state` first, and then `flow`.
"""
