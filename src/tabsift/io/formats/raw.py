"""A file's bytes: loaded, unpacked, and turned into UTF-8."""

import codecs
import gzip
import io
import sys
import zlib
from pathlib import Path

import chardet

from tabsift.io import limits
from tabsift.io.grid import Origin
from tabsift.io.output import PathLike
from tabsift.runtime.errors import InputError

_CHUNK = 1 << 22
# An unrestricted guess garbles Western text silently, so other encodings must be named.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_MARKS = {"utf-8": codecs.BOM_UTF8, "utf-16-le": codecs.BOM_UTF16_LE, "utf-16-be": codecs.BOM_UTF16_BE}


def load(path: PathLike) -> bytes:
    """The content of a file or of standard input, unpacked if it is gzipped."""
    try:
        if str(path) == "-":
            data = _drained(sys.stdin.buffer)  # type: ignore[arg-type]
        else:
            file = Path(path).expanduser()
            limits.check_size(file.stat().st_size)
            with file.open("rb") as stream:
                data = stream.read() if file.is_file() else _drained(stream)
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


def decoded(data: bytes, encoding: str | None) -> Origin:
    """The text in UTF-8 without a byte order mark, and how it came."""
    if encoding is None and data.isascii() and b"\0" not in data:
        return Origin("", data)
    encoding = encoding or chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("It is not text in UTF-8, UTF-16 or cp1252. If it is text, give --encoding.")
    try:
        text = data.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, ValueError) as error:
        raise InputError(f"It is not text in {encoding} ({error}). Give the right --encoding.") from error
    limits.check_size(len(text))
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    for marked, mark in _MARKS.items():
        if marked.startswith(name) and data.startswith(mark):
            return Origin("", text, encoding=marked, byte_order_mark=mark)
    return Origin("", text, encoding=name)


def encoded(text: bytes, origin: Origin) -> bytes:
    """UTF-8 text in the encoding that the file came in."""
    if origin.encoding == "utf-8":
        return origin.byte_order_mark + text
    try:
        return origin.byte_order_mark + text.decode().encode(origin.encoding)
    except UnicodeEncodeError as error:
        raise InputError(
            f"The file is in {origin.encoding}, which has no {error.object[error.start]!r}. "
            "Save it as UTF-8 first."
        ) from error


def _drained(stream: io.BufferedIOBase) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        limits.check_size(content.tell() + len(chunk))
        content.write(chunk)
    return content.getvalue()
