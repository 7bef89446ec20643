"""The contenders. Each runs in a process of its own, in the project folder of a throwaway home.

A contender is a function that takes a Job and an ExitStack, prepares, and returns a function that plays one round.
"""
