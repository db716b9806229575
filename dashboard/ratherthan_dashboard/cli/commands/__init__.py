"""The sub-commands of `ratherthan`, and the options that they share."""
