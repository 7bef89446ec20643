"""What `hookit check` looks for, one subject a file. Nothing here runs a Hook's command."""
