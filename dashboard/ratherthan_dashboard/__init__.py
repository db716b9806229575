"""The dashboard and the command line. They draw what the engine computes."""
