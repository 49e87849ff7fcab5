"""Deciding whether a run passes."""
