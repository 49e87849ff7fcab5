"""maskbench merge"""

from argparse import Namespace

from pytest_maskbench.cli.runs import Judge, evidence_beside, read_runs
from pytest_maskbench.results.combine import merge_shards
from pytest_maskbench.results.folder import claim, refuse_superseded


def run(arguments: Namespace) -> int:
    for path in arguments.results:
        refuse_superseded(path)
    results = merge_shards(read_runs(arguments.results))
    with claim(arguments.out):
        return Judge(arguments, results.gates).finish(results, evidence_beside(arguments.results, results))
