"""What `make demo` prints, for the README."""

from gridfast.bench import compare


def report():
    return f"```text\n{compare(repeats=5)}\n```"
