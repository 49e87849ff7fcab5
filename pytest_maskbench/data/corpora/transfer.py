"""Bringing a URL's content into a file, over a connection that may fail."""

import ssl
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path

import requests
import tenacity
from rich.console import Console
from rich.progress import DownloadColumn, Progress
from urllib3.exceptions import ProtocolError, ReadTimeoutError

from pytest_maskbench.errors import DataError

ATTEMPTS = 5
FIRST_WAIT_SECONDS = 0.5
TIMEOUT_SECONDS = 30.0


def transfer(url: str, part: Path) -> None:
    """Complete `part`, which may hold the beginning already."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_exponential(FIRST_WAIT_SECONDS),
        reraise=True,
    )
    progress = Progress(*Progress.get_default_columns(), DownloadColumn(), console=Console(stderr=True))
    progress.add_task(part.stem, total=None)
    try:
        part.parent.mkdir(parents=True, exist_ok=True)
        with progress:
            retrying(_fetch_the_rest, url, part, progress)
    except OSError as error:  # which includes the errors of requests
        kept = ". What has arrived is kept for the next try" if _size(part) else ""
        raise DataError(f"{_diagnosis(url, error)}{kept}.") from None


def _fetch_the_rest(url: str, part: Path, progress: Progress) -> None:
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={_size(part)}-"} if _size(part) else {})
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and _size(part):
            return  # nothing is left
        response.raise_for_status()
        # A server that ignores the range sends everything again.
        with part.open("ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
            (task,), length = progress.task_ids, response.headers.get("Content-Length", "")
            total = file.tell() + int(length) if length.isdecimal() else None
            progress.update(task, completed=file.tell(), total=total)
            for chunk in response.iter_content(2**16):
                progress.advance(task, file.write(chunk))


def _size(part: Path) -> int:
    return part.stat().st_size if part.is_file() else 0


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        status = error.response.status_code
        return status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS
    is_certificate = any(isinstance(cause, ssl.SSLCertVerificationError) for cause in _causes(error))
    return isinstance(error, requests.RequestException) and not is_certificate


def _diagnosis(url: str, error: OSError) -> str:
    for cause in _causes(error):
        match cause:
            case ssl.SSLCertVerificationError():
                return (
                    f"the certificate of {url} is not trusted ({cause.verify_message}). If a proxy inspects "
                    "your traffic, set REQUESTS_CA_BUNDLE to its certificate"
                )
            case requests.exceptions.ProxyError():
                return f"the proxy did not connect to {url}. Check HTTPS_PROXY"
            case ReadTimeoutError():
                return f"the download of {url} stalled for {TIMEOUT_SECONDS:g} s"
            case ProtocolError():
                return f"the download of {url} was cut off"
    if isinstance(error, requests.ConnectionError) and not isinstance(error, requests.exceptions.SSLError):
        return f"there is no connection to {url}"
    return f"the download of {url} failed ({error})"
