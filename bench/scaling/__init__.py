"""Measures how jobs speed up with threads, and projects it to more cores than there are."""
