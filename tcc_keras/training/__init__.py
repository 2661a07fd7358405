"""One trainer for every network, driven by a recipe."""
