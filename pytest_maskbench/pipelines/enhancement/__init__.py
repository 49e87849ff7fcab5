"""Presenting mixtures to a system, and measuring what it returns."""
