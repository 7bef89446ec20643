"""JavaScript regular expressions. Search workers import this package, so it stays clear of attrs and cattrs."""
