"""Five neural enhancers, heard in English by 20 listeners.

The figures are from Table 1 of de Oliveira, Peer and Gerkmann, "Too Good to Be True", arXiv 2605.12107. The
metrics were taken on the audio heard. Word accuracy is floored at zero for each file, as ours is.
"""

from pytest_maskbench.metrics.listeners.studies import Study

STUDY = Study(
    name="oliveira2026",
    credit="de Oliveira et al. 2026",
    processing="enhancers",
    scored="word scores",
    limit="six points, and every enhancer cost words",
    stands_for="enhancer",
)
