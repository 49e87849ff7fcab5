"""A run: plan it, execute its items, and conclude it. pytest, the command and `mb.evaluate` all come here."""
