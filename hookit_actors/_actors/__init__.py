"""The actors. Each stage has a file of its own, and `extensions` has the hosts of users' HookActors and Observers."""
