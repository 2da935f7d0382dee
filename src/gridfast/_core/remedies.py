"""How a message names the argument that would help: as a keyword, or in a command as its flag."""

from contextvars import ContextVar

in_command = ContextVar("in_command", default=False)


def option(argument: str, value: str | bool = "") -> str:
    """As the reader would type it: islands="drop" in Python, and --islands drop in a command."""
    if isinstance(value, bool):
        return f"--{'no-' * (not value)}{argument}" if in_command.get() else f"{argument}={value}"
    if in_command.get():
        return f"--{argument} {value}".rstrip()
    return f'{argument}="{value}"' if value else f"{argument}="
