"""Collecting street photos, and labelling them with the reader."""
