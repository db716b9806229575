"""The parts that several pages have."""
