"""Asking git about a work tree without touching its repository.

A plain `git status` takes the index's lock, rewrites the index, and runs programs that the repository names: a file
monitor, clean filters, hooks, a fetch of missing objects, and the same again in each submodule. Switching those off one
by one would miss the next that git adds. So git never works in the real repository. It works in a *shadow*: a git
directory of ours, which borrows the real one's objects and has a copy of its index and of a few harmless settings.

The shadow's index is ours to refresh, so a stale one is slow only once.
"""
