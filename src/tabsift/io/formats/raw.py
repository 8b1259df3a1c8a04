"""A file's bytes: loaded, unpacked, and turned into UTF-8."""

import gzip
import io
import math
import sys
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from tabsift.io import limits
from tabsift.io.output import PathLike
from tabsift.runtime.errors import InputError

_CHUNK = 1 << 22
# An unrestricted guess garbles Western text silently, so other encodings must be named.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def load(path: PathLike) -> bytes:
    """The content of a file or of standard input, unpacked if it is gzipped."""
    try:
        if str(path) == "-":
            data = _drained(sys.stdin.buffer)  # type: ignore[arg-type]
        else:
            file = Path(path).expanduser()
            limits.check_size(file.stat().st_size)
            with file.open("rb") as stream:
                data = _drained(stream)
        if not data.startswith(b"\x1f\x8b"):
            return data
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
            while packed.read(_CHUNK):  # Measure first, keeping nothing.
                limits.check_size(packed.tell())
            packed.rewind()
            return _drained(packed)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"Its gzip packing is damaged or cut short: {error}.") from error
    except OSError as error:
        raise InputError(f"{error.strerror or error}.") from error


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8 without a byte order mark, and the encoding that it came in."""
    if encoding is None:
        # The first that fits, since the library's own ranking reads some UTF-8 tables as cp1252.
        fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
        names = [name for name in _ENCODINGS if any(name in fit.could_be_from_charset for fit in fits)]
        if not names:
            raise InputError("It is not text in UTF-8, UTF-16 or cp1252. If it is text, give --encoding.")
        encoding = names[0].replace("_", "-")
    try:
        if encoding != "utf-8" or not data.isascii():
            data = data.decode(encoding).encode()
    except (LookupError, ValueError) as error:
        raise InputError(f"It is not text in {encoding} ({error}). Give the right --encoding.") from error
    limits.check_size(len(data))
    if data.count(b"\0", 0, 1000) > len(data[:1000]) / 4:
        raise InputError(
            "It is not text. If it is UTF-16 with no byte order mark, give --encoding utf-16-le."
        )
    return data.removeprefix(b"\xef\xbb\xbf"), encoding


def _drained(stream: io.BufferedIOBase) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        limits.check_size(content.tell() + len(chunk))
        content.write(chunk)
    return content.getvalue()
