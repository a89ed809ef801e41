"""Incremental learners."""
