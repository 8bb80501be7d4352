"""Spillway on Spark: a cluster on loopback, and the race against Spark SQL."""
