"""Scripts that run inside a peer's interpreter and time the work there."""
