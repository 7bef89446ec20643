"""Keeping secrets from the model by their values, whatever shape they have and whatever prints them.

`values.py` says which values are secret, `env_files.py` finds a project's `.env` files, and `actor.py` hands the values
to the session with `invocation.add_secrets`. They are only ever held in memory.
"""
