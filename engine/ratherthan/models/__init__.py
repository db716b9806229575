"""The user's classifier, and readers that turn it into trees or linear scores."""
