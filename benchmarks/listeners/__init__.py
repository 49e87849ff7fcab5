"""Metrics held against listening studies, and the predictor that is fitted to one of them."""
