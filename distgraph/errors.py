"""The errors that users are meant to see. Each message names the cause and, if known, the fix."""


class DistgraphError(Exception):
    """The job cannot give a result. The command exits with status 1."""


class UsageError(DistgraphError, ValueError):
    """The call itself is wrong. The command exits with status 2."""


class InputError(DistgraphError):
    """A file cannot be used. If it is one structure of many, it is `failed` and the run goes on."""


class NoProteinError(InputError):
    """A sound file holds no protein, and is `skipped`."""


class UnsuitableError(DistgraphError):
    """A structure lacks what one stage needs. It serves the others, and its note says so."""
