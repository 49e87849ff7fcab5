"""Measures of a speaker model's scores."""
