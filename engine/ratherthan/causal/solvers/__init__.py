"""The searches that the questions rest on."""
