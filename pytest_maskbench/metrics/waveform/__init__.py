"""Measures of an output's waveform."""
