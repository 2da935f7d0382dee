"""The libraries that gridfast can do without."""

from importlib import import_module


def require_extra(purpose: str, extra: str, libraries: str) -> None:
    """`libraries` are names to import, with spaces between them."""
    try:
        for library in libraries.split():
            import_module(library)
    except ImportError as error:
        packages = libraries.replace("PIL", "pillow")
        raise ImportError(
            f"{purpose} needs gridfast's {extra} extra "
            f"(pip install '.[{extra}]' in its folder), or pip install {packages}"
        ) from error
