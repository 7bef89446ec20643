"""JavaScript regular expressions. Worker processes import this package, so it keeps to the standard library."""
