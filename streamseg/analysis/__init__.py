"""What can be learned from a corpus, a result file or a learner."""
