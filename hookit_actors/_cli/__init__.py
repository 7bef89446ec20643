"""The `hookit` command. The library never imports it."""
