"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from tabsift.runtime.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def check_output(path: PathLike, force: bool = False) -> None:
    """Fail now, before any long work, if `path` could not be written."""
    file = Path(path)
    with _explained(path):
        if file.exists() and not file.is_file():
            raise InputError(f"Cannot write {path}: it is a folder or a device. Give a file name.")
        if file.exists() and not force:
            raise InputError(f"{path} already exists. Choose another name, or add --force to replace it.")
        if not file.parent.is_dir():
            raise InputError(f"Cannot write {path}: the folder {file.parent} does not exist.")
        if not os.access(file.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: the folder {file.parent} is read-only.")


@contextmanager
def atomic_output(path: PathLike, force: bool = False) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` once it is complete and on disk."""
    check_output(path, force)
    file = Path(os.path.realpath(path))
    partial = file.with_name(f".{file.name[:40]}.{secrets.token_hex(4)}.partial")
    try:
        with _explained(path):
            partial.touch()
            if file.exists():  # A private file stays private.
                shutil.copymode(file, partial)
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            check_output(path, force)  # Another run may have taken the name meanwhile.
            partial.replace(file)
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from error
