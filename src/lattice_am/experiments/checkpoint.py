"""Finished trials, kept in SQLite so that an interruption loses and repeats none.

Nothing can tell all that a user's code depends on, so trials are reused only when that is asked.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Set
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from lattice_am.errors import FormatError

#: Measurements by the key of a memory and of a trial.
Results = Mapping[tuple[str, str], dict[str, Any]]
_SCHEMA = "CREATE TABLE trials (memory, trial, measures, UNIQUE (memory, trial))"


@contextmanager
def open_checkpoint(
    path: str | Path | None, planned: Set[tuple[str, str]], *, resume: bool, force: bool
) -> Iterator[sqlite3.Connection]:
    """Open or create a checkpoint; without a path, one that lasts only for this context.

    Of the trials in it, `resume` keeps those that are `planned`, and only `force` deletes others.
    """
    try:
        with closing(sqlite3.connect(":memory:" if path is None else path)) as connection:
            tables = connection.execute("SELECT sql FROM sqlite_master WHERE type = 'table'")
            if (found := tables.fetchall()) and (_SCHEMA,) not in found:
                raise sqlite3.DatabaseError("it is another program's database")
            connection.execute(_SCHEMA.replace("TABLE", "TABLE IF NOT EXISTS"))
            unwanted = results_in(connection).keys() - (planned if resume else ())
            if unwanted and not force:
                raise FileExistsError(
                    f"{path} holds trials that this sweep lacks: its patterns, options or package "
                    "versions differ; start again with --force, or in Python force=True"
                    if resume
                    else f"{path} holds an earlier run; go on with --resume or start again with "
                    "--force, or in Python resume=True or force=True"
                )
            with connection:
                connection.executemany(
                    "DELETE FROM trials WHERE (memory, trial) = (?, ?)", unwanted
                )
            yield connection
    except sqlite3.Error as error:
        raise FormatError(f"cannot use {path} as a checkpoint: {error}") from error


def add_results(checkpoint: sqlite3.Connection, results: Results) -> None:
    """Keep these results, all or none."""
    rows = [(*key, json.dumps(values)) for key, values in results.items()]
    with checkpoint:
        checkpoint.executemany("INSERT OR IGNORE INTO trials VALUES (?, ?, ?)", rows)


def results_in(checkpoint: sqlite3.Connection) -> Results:
    """Return all that is kept."""
    rows = checkpoint.execute("SELECT memory, trial, measures FROM trials")
    return {(memory, trial): json.loads(measures) for memory, trial, measures in rows}
