"""Telling whether a git command would throw uncommitted work away.

`discards.py` reads what a command's words ask for, `losses.py` asks git what that would cost, and `actor.py` goes
through a call's commands in order.
"""
