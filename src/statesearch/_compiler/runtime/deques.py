"""deques."""
