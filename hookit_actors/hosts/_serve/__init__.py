"""The methods of `hookit serve`, through which a host in any language uses an Engine."""
