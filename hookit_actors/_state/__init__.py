"""What HookActors and sessions remember between Events: in memory, or in a file that outlives the process."""
