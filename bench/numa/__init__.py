"""The parts of bench/check-numa."""
