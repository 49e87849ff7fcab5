import os
import shutil

import pytest


def program(*names):
    """The path of a browser, whose first name is Debian's. Only CI must have it."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop(f"no {names[0]} on PATH: install one, as with `apt-get install {names[0]}`")
