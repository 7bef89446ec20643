"""A parser for bash, which runs nothing and loses no command."""
