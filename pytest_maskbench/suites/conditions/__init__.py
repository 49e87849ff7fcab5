"""Conditions: what is done to the speech before a system hears it."""
