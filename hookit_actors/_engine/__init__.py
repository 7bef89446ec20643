"""The Engine, its sessions, and Effect delivery."""
