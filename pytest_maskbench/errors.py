"""Every error that maskbench raises on purpose. The message names the cause and the way out."""


class MaskbenchError(Exception):
    """Base class. The plugin and the command show these without a traceback."""

    @property
    def publishable(self) -> str:
        """What results may record: our own words, with no file name and nothing that other code wrote."""
        return str(self)


class InputError(MaskbenchError, ValueError):
    """An array or an argument that a function cannot use."""


class TooLittleSpeechError(InputError):
    """The clean reference has too little speech for the measure to be defined."""


class DataError(MaskbenchError):
    """A file or folder that cannot be used: audio, a corpus, a table, a mask or a download."""

    @property
    def publishable(self) -> str:
        return "a file could not be used; the log names it"


class SuiteError(MaskbenchError):
    """A suite that is mistyped, or that would not be a fair test."""


class SystemFailure(MaskbenchError):
    """A user's system raised, or returned something that cannot be scored."""

    def __init__(self, message: str, publishable: str | None = None) -> None:
        super().__init__(message)
        self._publishable = publishable or message

    @property
    def publishable(self) -> str:
        return self._publishable


class ResultsError(MaskbenchError):
    """Results that are damaged, or that cannot be combined or compared."""


class GateError(MaskbenchError):
    """A gate that cannot be understood."""
