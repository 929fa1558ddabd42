"""Charts, pages and follow-ups."""
