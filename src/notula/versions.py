"""The one way to stamp, check and migrate the version of a stored format.

MODEL = StoredFormat("voice model", version=2, name="notula voice screener", migrations={1: _add_panels})
file.write(json.dumps(MODEL.stamp(content)).encode())
content = MODEL.parse(path, path.read_bytes())  # always of version 2
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from notula.errors import InputError

Record = dict[str, Any]
Source = str | PathLike[str]


@dataclass(frozen=True)
class StoredFormat:
    noun: str  # what its user calls it, such as "saved reading"
    version: int  # the one that is written, and the newest that is read
    name: str | None = None  # stored under "format", where the record names its format
    version_key: str = "version"  # models and manifests keep their version under "format", and have no name
    # From a version to the next. A version with no entry differs from the next in nothing that needs work.
    migrations: Mapping[int, Callable[[Record], Record]] = field(default_factory=dict)

    def stamp(self, record: Mapping[str, Any]) -> Record:
        """A copy that starts with the format's name and version."""
        stamp: Record = {"format": self.name} if self.name else {}
        stamp[self.version_key] = self.version
        return stamp | {key: value for key, value in record.items() if key not in stamp}

    def check(self, source: Source, record: object) -> int:
        """The record's version, if it is of this format and not from a later release."""
        if not isinstance(record, Mapping) or (self.name and record.get("format") != self.name):
            raise self.damaged(source)
        found = record.get(self.version_key)
        if type(found) is not int or found < 1:
            raise self.damaged(source)
        if found > self.version:
            versions = f"it is of version {found}, and this release reads up to version {self.version}"
            raise InputError(source, f"the {self.noun} needs a newer Notula: {versions}")
        return found

    def upgrade(self, source: Source, record: Any) -> Record:
        """Check the record, and bring it to the present version."""
        for version in range(self.check(source, record), self.version):
            if migrate := self.migrations.get(version):
                try:
                    record = migrate(record)
                except (LookupError, TypeError, ValueError):  # it lacks what its version promises
                    raise self.damaged(source) from None
        return self.stamp(record)

    def parse(self, source: Source, content: bytes | str) -> Record:
        """Check and upgrade a record that is stored as JSON."""
        try:
            record = json.loads(content)
        except (ValueError, RecursionError):
            raise self.damaged(source) from None
        return self.upgrade(source, record)

    def damaged(self, source: Source) -> InputError:
        """The error for a file that is not sound, also for callers that find so further in."""
        return InputError(source, f"not a Notula {self.noun}, or a damaged one")
