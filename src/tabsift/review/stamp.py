"""What ties a review to its table.

The name of the last column holds the format's version, the table's fingerprint, the target and the reading
options. Its cells tie each line to its row, so lines may be sorted, filtered and deleted.
"""

import json
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote

from tabsift.io import Source
from tabsift.runtime.errors import InputError

VERSION = 2
PATTERN = re.compile(r"tabsift-review-v(\d{1,9}):([^:]*):([^:]*)(?::(.*))?", re.IGNORECASE)


@dataclass(frozen=True)
class Stamp:
    """The table that a review was made for, and how that table was read."""

    fingerprint: str
    target: str
    reading: dict[str, Any]
    version: int = VERSION

    @classmethod
    def of(cls, source: Source) -> "Stamp":
        reading = dict(source.remembered) | ({"task": "numbers"} if source.table.is_numeric else {})
        return cls(source.fingerprint, source.target, reading)

    @classmethod
    def parse(cls, name: str, file: str) -> "Stamp | None":
        """The stamp in a column's name, if it holds one."""
        if not (parts := PATTERN.fullmatch(name.strip())):
            return None
        if not 1 <= (version := int(parts[1])) <= VERSION:
            raise InputError(
                f"{file} is a review of version {version}, and this tabsift reads up to version {VERSION}."
            )
        try:
            reading = {**json.loads(unquote((parts[4] or "{}").lower()))}
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"The name of the tabsift-review column in {file} is damaged.") from error
        return cls(parts[2].lower(), unquote(parts[3]), reading, version)

    def __str__(self) -> str:
        name = f"tabsift-review-v{self.version}:{self.fingerprint}:{quote(self.target, safe='')}"
        if not self.reading:
            return name
        options = json.dumps(self.reading, separators=(",", ":"), sort_keys=True)
        # With capitals escaped too, the options outlast a change of the header's letter case.
        return f"{name}:" + re.sub(r"[^a-z0-9_]", lambda found: f"%{ord(found[0]):02x}", options)

    def tie(self, row: int) -> str:
        """The last cell of a row's line."""
        return f"r{row}-{self.fingerprint[:8]}"

    def tied_row(self, tie: str) -> int | None:
        """The row of a line with this last cell, if the line belongs to this table."""
        tied = re.fullmatch(rf"r(\d{{1,12}})-{re.escape(self.fingerprint[:8])}", tie.strip().lower())
        return int(tied[1]) if tied else None
