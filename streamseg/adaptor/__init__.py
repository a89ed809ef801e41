"""The adaptor grammar engine.

`grammar`, `builtin`, `network` and `model` are plain Python, and check a learner's settings.
`sampler` runs the chains. It brings in numpy and numba, so learners import it on first use.
"""
