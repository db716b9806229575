"""Three searches behind one protocol: trees, additive and opaque."""
