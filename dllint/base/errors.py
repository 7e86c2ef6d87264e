"""The failures that stop dllint from doing its job, as opposed to findings."""


class DllintError(Exception):
    """Bad settings, unreadable input or a question with no answer. The message is for users."""

    def __str__(self) -> str:
        return "\n".join(self.args)  # one line for each fault


def describe_bug(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error)[:120]} (this is a bug in dllint)"


def did_you_mean(word: str, choices: list[str]) -> str:
    """The tail of a message about an unknown word."""
    match = nearest(word, choices)
    return f"; did you mean {match}?" if match else f"; expected one of {', '.join(choices)}"


def nearest(word: str, choices: list[str], likeness: float = 0.6) -> str | None:
    from difflib import get_close_matches

    lowered = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word[:100].lower(), lowered, n=1, cutoff=likeness)
    return lowered[matches[0]] if matches else None
