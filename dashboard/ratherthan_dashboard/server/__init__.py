"""Starting the server, guarding it, and what a launch hands to the pages."""
