"""Exports for TF Serving, and the web front."""
