"""The command that agents start: `python -I -S client.py AGENT EVENT`. Their settings name this file, so it stays."""

import sys

__all__: list[str] = []

if __name__ == "__main__":
    # Importing the package would cost twenty times the whole call, so this folder is imported by itself.
    sys.path.append(__file__.rsplit("/", 2)[0])
    from agents._client.call import main  # type: ignore[import-not-found]

    main(agent=sys.argv[-2], event=sys.argv[-1], script=__file__)
