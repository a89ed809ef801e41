"""Batch learners, and the protocols that buffer."""
