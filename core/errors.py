"""The failures that a user can mend. Their messages name the problem and the way out."""


class ErgodepthError(Exception):
    """Base of every expected failure."""


class InputError(ErgodepthError, ValueError):
    """A file, option or argument cannot be used as given."""


class UnavailableError(ErgodepthError):
    """This machine lacks a camera, a driver, a display or OpenGL."""
