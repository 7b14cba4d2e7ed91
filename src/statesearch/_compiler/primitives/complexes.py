"""complexes."""
