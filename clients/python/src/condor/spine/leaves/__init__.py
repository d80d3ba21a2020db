"""One class for each kind of node."""
