"""What the processes that guard agents share: Pi's engine process, and the server for the other agents."""
