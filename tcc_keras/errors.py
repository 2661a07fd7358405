"""The exceptions for faults that a user can mend."""


class InputError(ValueError):
    """A file, option or value cannot be used. The message names it and says why."""


class ServerError(OSError):
    """The model server could not be reached, was not ready or answered with an error."""
