"""The command that agents start: `python -I -S client.py AGENT EVENT`. Their settings name this file, so it stays."""

import sys

__all__: list[str] = []

if __name__ == "__main__":
    # Importing the package would cost twenty times the whole call, so `_client` is imported by itself.
    sys.path.append(__file__.rpartition("/")[0])
    from _client.call import main  # type: ignore[import-not-found]

    main(agent=sys.argv[-2], event=sys.argv[-1], script=__file__)
