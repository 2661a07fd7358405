"""The Keras networks, their files and their exports."""
