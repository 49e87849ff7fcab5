"""Measures of a mask against the ideal mask."""
