"""heaps."""
