"""Enrolling and scoring with a speaker model."""
