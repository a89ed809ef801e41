"""Streaming word segmentation for research on language acquisition."""
