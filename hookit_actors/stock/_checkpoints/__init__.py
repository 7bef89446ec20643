"""Checkpoints of a project's uncommitted work, and undoing what has happened since.

A checkpoint covers some paths: the whole project, or what a call names. For each path that it covers, it knows one of
these:

- The file was **saved**, since git could not give it back. The store has a Version with its content.
- The file was **committed** and clean. The store has only the commit, in the checkpoint's WorkTree.
- There was **no file**. That needs a Version only where the commit has a file.
- The path was **left out**, for its size or another reason that its Version gives. Undo never touches it.

A Version lasts from one checkpoint until another finds the path changed. So a checkpoint costs only what has changed.

Saving goes `actor`, `coverage` (what the call needs), `scanning` (what git cannot give back), `saving`, `store`, and
then `retention`. Undoing goes `comparing` (what differs now), `planning` (what is safe to put back), and `restoring`.
"""
