"""maskbench cache"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_maskbench.data.cache import store as cache
from pytest_maskbench.data.corpora.librispeech import remove_librispeech
from pytest_maskbench.messages import first_few


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "--clear", action="store_true", help="remove stimuli and models; they are made again"
    )
    command.add_argument("--clear-downloads", action="store_true", help="remove downloaded speech")


def run(arguments: Namespace) -> None:
    folder = cache.downloads_folder()
    with cache.changing_cache():
        if arguments.clear:
            cache.trim(0)
            cache.audio_memo().unlink(missing_ok=True)
        if arguments.clear_downloads:
            remove_librispeech(folder)
        sizes = {path: path.stat().st_size for path in folder.rglob("*") if path.is_file()}
    kept = sorted({Path(*path.relative_to(folder).parts[:2]).as_posix() for path in sizes if sizes[path]})
    if arguments.clear_downloads and kept:
        print(f"Kept in {folder}, since maskbench did not download all of it: {first_few(kept)}")
    print(
        f"{cache.cache_folder()}\n"
        f"stimuli and models: {sum(cache.store_sizes().values()) / 1e9:.2f} GB, "
        f"of at most {cache.bound_bytes() / 1e9:g} GB\n"
        f"downloads: {sum(sizes.values()) / 1e9:.2f} GB"
    )
