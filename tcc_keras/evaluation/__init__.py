"""Scoring a reader on labelled photos."""
