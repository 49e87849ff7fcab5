"""maskbench merge"""

from argparse import ArgumentParser, Namespace

from pytest_maskbench.cli.arguments import add_output, add_results
from pytest_maskbench.cli.gating import add_gates, ending_of, exit_status
from pytest_maskbench.results.combine import merge_shards
from pytest_maskbench.results.evidence import evidence_beside
from pytest_maskbench.results.file import read_results
from pytest_maskbench.results.folder import claim, refuse_superseded


def add_arguments(command: ArgumentParser) -> None:
    add_results(command, nargs="+")
    add_output(command)
    add_gates(command)


def run(arguments: Namespace) -> int:
    for path in arguments.results:
        refuse_superseded(path)
    results = merge_shards({str(path): read_results(path) for path in arguments.results})
    with claim(arguments.out):
        evidence = evidence_beside(arguments.results, results)
        return exit_status(ending_of(arguments, results.gates).conclude(results, evidence))
