"""Limits that the decorators check too. Those must import nothing heavy."""

LONGEST_DELAY_S = 0.5
