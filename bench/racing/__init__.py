"""The benchmark race: Spillway and its peers on the same inputs, with outputs compared."""
