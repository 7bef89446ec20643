"""Reading, validating, merging, approving and editing Catalog files."""
