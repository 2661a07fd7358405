"""Labelled photos in the common formats, read into one form."""
