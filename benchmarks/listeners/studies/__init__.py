"""A file for each listening study, and beside it the points that were measured or published."""

from benchmarks.listeners.studies import jorgensen2011, kressner2015, oliveira2026, tmhint_qi, yamamoto2020

STUDIES = [
    kressner2015.STUDY,
    tmhint_qi.WORDS,
    tmhint_qi.QUALITY,
    oliveira2026.STUDY,
    yamamoto2020.STUDY,
    jorgensen2011.SUBTRACTION,
    jorgensen2011.ROOMS,
]
REMAKES = {
    kressner2015.STUDY.name: kressner2015.REMAKE,
    jorgensen2011.SUBTRACTION.name: jorgensen2011.REMAKE_SUBTRACTION,
    jorgensen2011.ROOMS.name: jorgensen2011.REMAKE_ROOMS,
}
