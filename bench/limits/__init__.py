"""The parts of bench/check-limits."""
