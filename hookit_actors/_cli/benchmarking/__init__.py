"""What `hookit bench` is made of."""
