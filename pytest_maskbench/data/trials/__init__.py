"""Trial lists and score files."""
