"""One system in one condition gives a record."""
