"""Spectral subtraction and Wiener filters, on Japanese words in pink noise (9 listeners) and babble (14).

The figures are from Tables 4 and 6 of Yamamoto et al., arXiv 1904.02096. Each is the mean change from the
unprocessed mixture, in points. The metrics were taken on the audio heard, and mapped to words right.
"""

from pytest_maskbench.metrics.listeners.studies import Study

STUDY = Study(
    name="yamamoto2020",
    credit="Yamamoto et al. 2020",
    processing="classical enhancers",
    scored="word scores",
    limit="nine points, each a mean over SNRs of Japanese words",
    stands_for="enhancer",
)
