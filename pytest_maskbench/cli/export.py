"""maskbench export"""

from argparse import Namespace

from rich.console import Console
from rich.progress import track

from pytest_maskbench.pipelines.enhancement.export import Export
from pytest_maskbench.suites.stimuli import Stimuli
from pytest_maskbench.suites.suite import load_suite
from pytest_maskbench.threads import one_thread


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
