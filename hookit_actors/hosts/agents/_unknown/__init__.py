"""A caller that runs another agent's entries, and that no agent of the table recognises.

Nothing is taken on trust: its tools are guessed, it is never asked to ask a person or to rewrite a call, and a result
that a Hook changes stops its run.
"""
