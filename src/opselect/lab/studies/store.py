"""Saves runs as they end. A kill at any moment leaves a folder that opens."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from opselect.lab.progress import say
from opselect.lab.studies import formats
from opselect.lab.studies.formats import FILES, MANIFEST, RUNS, TABLE
from opselect.lab.studies.record import Key, Plan, Record, Run, figure_names
from opselect.support.files import write_file

REUSE = 'resume="reuse" (--resume reuse)'


class Store:
    """A study's folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._figures: list[str] = []
        self._restoring, self._table_behind = "", False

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
        except OSError as error:
            raise ValueError(
                f"cannot lock {folder} ({error.strerror}): choose a folder on a local disk"
            ) from None
        with lock:
            yield
        if self._table_behind:
            say(f"{folder / TABLE} lacks runs, as another program holds it. {RUNS} has them all.")

    def read(self, plan: Plan) -> Record | None:
        """What the folder holds, or what it last set aside under the plan's version."""
        earlier = [self.folder / f"earlier-{number}" for number in self._numbers()]
        for place in [self.folder, *earlier] if plan.code_version else ():
            with suppress(OSError, ValueError, KeyError, TypeError):
                content = json.loads((place / MANIFEST).read_bytes())
                if all(content[n] == getattr(plan, n) for n in ("code_version", "kind", "seed")):
                    self._restoring = f"Taking the runs of {place}" * (place != self.folder)
                    break
        else:
            place = self.folder
        return formats.read(place) if (place / MANIFEST).exists() else None

    def write(self, record: Record, why: str) -> None:
        """Make the folder hold `record`. If that would lose runs, say `why`: they are set aside."""
        manifest, why, self._restoring = self.folder / MANIFEST, self._restoring or why, ""
        replaced = manifest.exists() and (
            why or json.loads(manifest.read_bytes())["version"] != formats.VERSION
        )
        if replaced:
            place = self._set_aside(reversed(FILES))  # With its manifest, a folder is whole.
            if why:
                say(f'{why}. The old runs are kept: to use them, pass out="{place}" and {REUSE}.')
        write_file(
            self.folder / RUNS, "".join(map(formats.run_line, record.runs, record.runs.values()))
        )
        write_file(manifest, formats.manifest_text(record.plan))
        for name in set(FILES) - {MANIFEST, RUNS} if replaced else ():
            with suppress(PermissionError):
                (self.folder / name).unlink(missing_ok=True)
        with self._unless_table_is_held():
            self._write_table(record, record.runs)

    def append(self, record: Record, key: Key, run: Run) -> None:
        """Add one run to `record` and to the folder."""
        with (self.folder / RUNS).open("ab") as file:
            file.write(formats.run_line(key, run).encode())
        record.runs[key] = run
        with self._unless_table_is_held():
            with (self.folder / TABLE).open("ab") as file:
                if not (self._table_behind or run.figures.keys() - self._figures):
                    row = formats.table_text({key: run}, record.plan.seed, self._figures, False)
                    file.write(row.encode())
                    return
            self._write_table(record, dict(list(record.runs.items())[:-1]))

    @contextmanager
    def _unless_table_is_held(self) -> Iterator[None]:
        """On Windows, a spreadsheet locks the file that it shows. That must not stop a study."""
        try:
            yield
            self._table_behind = False
        except PermissionError:
            self._table_behind = True

    def _write_table(self, record: Record, before: dict[Key, Run]) -> None:
        """A table that is not the one of the runs `before` may hold someone's notes."""
        path, seed = self.folder / TABLE, record.plan.seed
        ours = formats.table_text(before, seed, figure_names(before.values()))
        if path.exists() and not ours.encode().startswith(path.read_bytes()):
            self._set_aside([TABLE])
        self._figures = figure_names(record.runs.values())
        write_file(path, formats.table_text(record.runs, seed, self._figures))

    def _numbers(self) -> list[int]:
        """Those of the subfolders such as earlier-1, the latest first."""
        ends = (place.name.removeprefix("earlier-") for place in self.folder.glob("earlier-*"))
        return sorted(map(int, filter(str.isdecimal, ends)), reverse=True)

    def _set_aside(self, names: Iterable[str]) -> Path:
        place = self.folder / f"earlier-{max(self._numbers(), default=0) + 1}"
        place.mkdir()
        for name in names:
            if (self.folder / name).exists():
                shutil.copy2(self.folder / name, place)
        return place
