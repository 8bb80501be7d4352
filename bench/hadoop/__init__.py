"""The comparison with real Hadoop."""
