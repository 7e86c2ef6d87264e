"""The failures that stop dllint from doing its job, as opposed to findings."""


class DllintError(Exception):
    """Raised for bad settings, unreadable input or a question that has no answer.

    Each argument describes one fault, in words that are meant for users.
    """

    def __str__(self) -> str:
        return "\n".join(self.args)  # one line for each fault


def describe_bug(error: Exception) -> str:
    """Return the one line that users see, in place of a traceback, for an unexpected error."""
    return f"{type(error).__name__}: {str(error)[:120]} (this is a bug in dllint)"


def did_you_mean(word: str, choices: list[str]) -> str:
    """Return the end of a message about an unknown word: the nearest choice, or all of them."""
    match = nearest(word, choices)
    return f"; did you mean {match}?" if match else f"; expected one of {', '.join(choices)}"


def nearest(word: str, choices: list[str], likeness: float = 0.6) -> str | None:
    """Return the choice that `word` most likely misspells, or None if no choice is close."""
    from difflib import get_close_matches

    lowered = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word[:100].lower(), lowered, n=1, cutoff=likeness)
    return lowered[matches[0]] if matches else None
