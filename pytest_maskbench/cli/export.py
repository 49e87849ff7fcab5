"""maskbench export"""

from argparse import ArgumentParser, Namespace

from rich.console import Console
from rich.progress import track

from pytest_maskbench.cli.arguments import add_data, add_output, count
from pytest_maskbench.pipelines.enhancement.export import Export
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import load_suite
from pytest_maskbench.threads import one_thread


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("--suite", default="demo", metavar="NAME", help="a built-in suite or a YAML file")
    command.add_argument("--training", type=count, metavar="N", help="at most N training pairs")
    command.add_argument("--units", action="store_true", help="also unit energies and ideal masks, as .mat")
    add_data(command)
    add_output(command, "maskbench-export")


def run(arguments: Namespace) -> None:
    stimuli = Stimuli(load_suite(arguments.suite, arguments.data))
    export = Export(stimuli, arguments.out, most_training=arguments.training, units=arguments.units)
    total, console = export.test_count + export.training_count, Console(stderr=True)
    with one_thread():
        for _ in track(export.write(), "Exporting", total, console=console, disable=not console.is_terminal):
            pass
    print(
        f"Wrote {export.test_count} mixtures to {arguments.out / 'test'}, "
        f"and {export.training_count} training pairs to {arguments.out / 'train'}.\n"
        "Save your audio or mask for each mixture under the mixture's name, all in one folder.\n"
        'Then put mb.folder("that/folder") in a bench file, and run pytest --maskbench on the same suite.'
    )
