"""Generated training data: character crops, street scenes and line strips."""
