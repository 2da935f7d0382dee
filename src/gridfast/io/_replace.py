"""Writes a file so that it is either whole or as it was before."""

from __future__ import annotations

import errno
import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import BinaryIO

# Names for a descriptor that is already open, whose file must keep its identity.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def replace_file(path: str, write: Callable[[BinaryIO], object]) -> None:
    try:
        _replace(path, write)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, path) from None  # not the temporary name


def is_replaceable(path: str) -> bool:
    """False for a device or a pipe, which is written to directly. Refuses a read-only file."""
    if os.path.abspath(path).startswith(_DESCRIPTORS) or not os.path.basename(path):
        return False
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            return False
    except FileNotFoundError:
        return True
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return True


def temporary_in(folder: str) -> str:
    return os.path.join(folder, f".gridfast-{os.urandom(8).hex()}.tmp")


def _replace(path: str, write: Callable[[BinaryIO], object]) -> None:
    if not is_replaceable(path):
        with open(path, "ab") as stream:
            write(stream)
        return
    final = os.path.realpath(path)  # so that a symbolic link stays one
    temporary = temporary_in(os.path.dirname(final))
    try:
        with open(temporary, "xb") as file:
            if os.path.exists(final):
                os.chmod(temporary, stat.S_IMODE(os.stat(final).st_mode))
            write(file)
        os.replace(temporary, final)
    except BaseException:
        if os.path.exists(temporary):
            os.remove(temporary)
        raise
