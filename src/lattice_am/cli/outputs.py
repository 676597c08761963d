"""Files that a command names by itself replace only the same job's earlier, unedited output.

A hidden record in the folder holds, for each such file, the job and the digest of what it wrote.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lattice_am import files
from lattice_am.cli.common import Options, require_output

RECORD = ".lattice-am-outputs.json"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Outputs:
    """The files that one job is to write. It refuses at once if any would be lost.

    Args:
        options: The command's, for its inputs and `--force`.
        folder: Where the files go.
        names: Their names.
        trials: How many trials the job runs. More trials continue a job, and fewer would cut it.
        job: Everything else that decides their contents.
    """

    def __init__(self, options: Options, folder: Path, names: list[str], trials: int, *job: Any):
        import joblib

        from lattice_am.imaging.finding import find

        given = getattr(options, "images", [])
        if any(path.resolve() == folder.resolve() for path in given):
            raise ValueError(f"{folder} holds input images; write the results to another folder")
        self.folder, self.names, self.inputs = folder, names, find(given)
        self.job = joblib.hash(list(map(joblib.hash, job)))
        self.trials, self.force = trials, options.force
        self._check()

    def _record(self) -> dict[str, Any]:
        try:
            record = json.loads((self.folder / RECORD).read_bytes())
        except (OSError, ValueError):
            return {}
        return record if isinstance(record, dict) else {}

    def _require_free(self, path: Path) -> list[str]:
        """Raise unless this job may replace the file, and return its digest if it is the job's."""
        if self.force or not os.path.lexists(path):
            return []
        match self._record().get(path.name):
            case {"job": job, "trials": int(trials), "digests": list(digests)} if path.is_file():
                if (digest := _digest(path)) not in digests:
                    reason = "has been changed since it was written"
                elif job != self.job or trials > self.trials:
                    reason = "holds the results of another run"
                else:
                    return [digest]
            case _:
                reason = "exists, and is not from this run"
        raise FileExistsError(f"{path} {reason}; choose another place with -o, or add --force")

    def _check(self) -> None:
        """Refuse, before any work, if a file could not be written or would be lost."""
        if self.folder.exists() and not self.folder.is_dir():
            raise NotADirectoryError(f"{self.folder} exists, and is not a folder")
        for name in self.names if self.folder.exists() else ():
            require_output(self.folder / name, self.inputs)
            self._require_free(self.folder / name)

    def _admit(self, path: Path, draft: Path) -> None:
        if path.name == RECORD:
            return
        # Work takes long, and the file may have been edited meanwhile. The old digest stays in
        # the record, in case we are stopped before the draft takes its place.
        digests = [*self._require_free(path), _digest(draft)]
        entry = {"job": self.job, "trials": self.trials, "digests": digests}
        with files.replacing(self.folder / RECORD) as file:
            file.write(json.dumps(self._record() | {path.name: entry}, indent=1).encode())

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Check and record every file that is written inside this context."""
        self._check()
        self.folder.mkdir(parents=True, exist_ok=True)
        token = files.before_replacing.set(self._admit)
        try:
            yield
        finally:
            files.before_replacing.reset(token)
