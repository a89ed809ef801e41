"""CHAT transcripts, as CHILDES serves them."""
