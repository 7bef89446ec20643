"""Adapters for agent hosts. Each framework is an optional extra."""
