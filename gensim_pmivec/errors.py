"""The errors for a user's mistakes. Each is also the built-in error that gensim raises in its place."""

__all__ = ["InputError", "InputTypeError", "ModelError", "UnknownWordError", "UserError"]


class UserError(Exception):
    """A mistake that its message explains. The command prints these as one line, and any bug in full."""


class InputError(UserError, ValueError):
    """A bad setting, file or corpus."""


class InputTypeError(UserError, TypeError):
    """An argument of the wrong type, or arguments that do not go together."""


class UnknownWordError(UserError, KeyError):
    """A word that the model cannot answer for."""


class ModelError(UserError, RuntimeError):
    """A call that the model's state does not allow, or training that failed."""
