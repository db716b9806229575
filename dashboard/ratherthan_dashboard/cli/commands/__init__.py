"""The sub-commands of `ratherthan`."""
