"""Finding, checking and fetching a corpus's recordings."""
