"""The actors that run users' code, and outlive whatever it does."""
