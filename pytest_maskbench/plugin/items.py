"""pytest's view of our work: one item for each system and condition."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from pytest_maskbench.errors import MaskbenchError, SystemFailure
from pytest_maskbench.suites.design import Condition
from pytest_maskbench.systems.system import System


class SystemItem(pytest.Function):
    """A Function, so that autouse fixtures and `usefixtures` run around it."""

    def __init__(
        self,
        *,
        system: System,
        condition: Condition,
        perform: Callable[["SystemItem"], None],
        **node: Any,
    ) -> None:
        def stand_in() -> None:
            """Bears the system's marks. The system's own parameters are not fixtures."""

        vars(stand_in)["pytestmark"] = getattr(system.declaration.target, "pytestmark", [])
        super().__init__(callobj=stand_in, **node)
        if hasattr(self, "_id"):
            # From pytest 9.2, --lf finds an item only if its id holds the condition as a parameter.
            self._id = self._id.parse(self.nodeid)
        self.system = system
        self.condition = condition
        self._perform = perform
        self.message: dict[str, str] = {}
        """For the controller. Text only, since anything else can kill an xdist worker."""

    def runtest(self) -> None:
        __tracebackhide__ = True
        try:
            self._perform(self)
        except MaskbenchError as error:
            self.message["reason"] = error.publishable
            separator = "," if str(error).startswith(("utterance", "enrolment")) else ":"
            failure = SystemFailure(f"{self.system.name} on {self.condition.name}{separator} {error}")
            for note in getattr(error, "__notes__", ()):
                failure.add_note(note)
            # With the user's own traceback, so that pytest shows their line and --pdb stops there.
            cause = error.__cause__ if isinstance(error, SystemFailure) else None
            raise failure.with_traceback(cause.__traceback__ if cause else None) from None

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if self.config.getoption("fulltrace"):
            return super().repr_failure(excinfo)
        excinfo.traceback = excinfo.traceback.cut(path=Path(__file__)).filter(excinfo)
        if isinstance(excinfo.value, SystemFailure) and not excinfo.traceback:
            return "\n".join([str(excinfo.value), *getattr(excinfo.value, "__notes__", ())])
        return excinfo.getrepr(style="short", showlocals=self.config.getoption("showlocals"), tbfilter=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.system.declaration.line - 1, self.name


class Elsewhere(pytest.Collector):
    """The parent of systems from a conftest file or an installed package, which have no collector."""

    def collect(self) -> list[pytest.Item]:
        return []


class Refusal(pytest.Item):
    """Takes the place of all the work when the run could only fail."""

    def __init__(self, *, reason: str, **node: Any) -> None:
        super().__init__(**node)
        self._reason = reason

    def runtest(self) -> None:
        pytest.fail(self._reason, pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name
