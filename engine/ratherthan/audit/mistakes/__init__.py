"""Where the model is wrong, and where two models part. See docs/audit.md."""
