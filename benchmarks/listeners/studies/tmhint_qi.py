"""Two classical and three neural enhancers, on Mandarin sentences in four noises at four SNRs.

The study is Chen and Tsao, Interspeech 2022. The metrics were taken on the audio heard, by Zezario et al.,
Interspeech 2022, who do not name their recogniser. A point is a mean of about 170 ratings, from the training
lists of dhimasryan/MTI-Net. PESQ and the quality ratings are scaled there so that the top of the scale is 1.
"""

from pytest_maskbench.metrics.listeners.studies import Study

WORDS = Study(
    name="tmhint_qi",
    credit="TMHINT-QI",
    processing="enhancers",
    scored="word scores",
    limit="Mandarin at -2 to 5 dB, where enhancement nearly always cost words",
    stands_for="enhancer",
)
QUALITY = Study(
    name="tmhint_qi_quality",
    credit="TMHINT-QI",
    processing="enhancers",
    scored="quality ratings",
    limit="Mandarin at -2 to 5 dB",
)
