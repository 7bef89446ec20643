"""Frozen values, and their conversion to and from JSON."""
