"""What a right score, test, CPDAG or learner must satisfy."""
