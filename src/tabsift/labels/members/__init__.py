"""Unlike learners, each of which gives every row class probabilities without having seen its label."""
