"""The exceptions for faults that a user can mend."""


class InputError(ValueError):
    """A file, option or value cannot be used. The message names it and says why."""


class ServerError(OSError):
    """The model server could not be reached, was not ready or answered with an error."""


def refuse_newer(path: object, stored_version: int, known_version: int) -> None:
    if stored_version > known_version:
        raise InputError(f"{path} was written by a newer tcc-keras; upgrade to open it.")
