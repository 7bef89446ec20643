"""Reading, validating, merging and approving Catalog files."""
