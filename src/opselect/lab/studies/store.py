"""Saves runs as they end. A kill at any moment leaves a folder that opens."""

import itertools
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from opselect.lab.studies import formats
from opselect.lab.studies.formats import FILES, MANIFEST, RUNS, TABLE
from opselect.lab.studies.record import Key, Record, Run, figure_names
from opselect.support.files import write_file


class Store:
    """A study's folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._figures: list[str] = []

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out. The system ends the lock with its process, however it ends."""
        folder = self.folder
        if folder.exists() and not folder.is_dir():
            raise ValueError(f"{folder} is a file: out must be a folder")
        # An empty runs.jsonl is ours, from a study that was killed as it began.
        present = [n for n in FILES if (folder / n).exists() and (folder / n).stat().st_size]
        if present and MANIFEST not in present:
            raise ValueError(f"{folder} holds a {present[0]} but no study: choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / ".study.lock").acquire(timeout=0)
        except Timeout:
            raise ValueError(
                f"another process is writing to {folder}: wait for it, or choose another folder"
            ) from None
        with lock:
            yield

    def read(self) -> Record | None:
        """What the folder holds, if anything."""
        return formats.read(self.folder) if (self.folder / MANIFEST).exists() else None

    def write(self, record: Record, afresh: bool = False) -> None:
        """Make the folder hold `record`. What that would lose goes to a subfolder first."""
        manifest = self.folder / MANIFEST
        replaced = manifest.exists() and (
            afresh or json.loads(manifest.read_bytes())["version"] != formats.VERSION
        )
        if replaced:
            self._set_aside(FILES)
        write_file(
            self.folder / RUNS, "".join(map(formats.run_line, record.runs, record.runs.values()))
        )
        write_file(manifest, formats.manifest_text(record.plan))
        for name in set(FILES) - {MANIFEST, RUNS} if replaced else ():
            (self.folder / name).unlink(missing_ok=True)
        self._write_table(record, record.runs)

    def append(self, record: Record, key: Key, run: Run) -> None:
        """Add one run to `record` and to the folder."""
        with (self.folder / RUNS).open("ab") as file:
            file.write(formats.run_line(key, run).encode())
        record.runs[key] = run
        if run.figures.keys() - self._figures:
            self._write_table(record, dict(list(record.runs.items())[:-1]))
        else:
            row = formats.table_text({key: run}, record.plan.seed, self._figures, header=False)
            with (self.folder / TABLE).open("ab") as file:
                file.write(row.encode())

    def _write_table(self, record: Record, before: dict[Key, Run]) -> None:
        """A table that is not the one of the runs `before` may hold someone's notes."""
        path, seed = self.folder / TABLE, record.plan.seed
        ours = formats.table_text(before, seed, figure_names(before.values()))
        if path.exists() and not ours.encode().startswith(path.read_bytes()):
            self._set_aside([TABLE])
        self._figures = figure_names(record.runs.values())
        write_file(path, formats.table_text(record.runs, seed, self._figures))

    def _set_aside(self, names: Iterable[str]) -> None:
        places = (self.folder / f"earlier-{number}" for number in itertools.count(1))
        place = next(place for place in places if not place.exists())
        place.mkdir()
        for name in names:
            if (self.folder / name).exists():
                shutil.copy2(self.folder / name, place)
