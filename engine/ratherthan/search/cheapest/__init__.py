"""Find the change of least effort that hits the target, whatever the number of its columns."""
