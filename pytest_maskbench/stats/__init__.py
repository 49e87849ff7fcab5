"""Estimates and their sampling noise. Knows no metric."""
