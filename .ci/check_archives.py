"""Checks that the sdist and the wheel in a folder hold the whole package, and nothing else."""

import importlib.machinery
import re
import sys
import tarfile
import zipfile
from pathlib import Path


def main(folder):
    source = {
        path.relative_to("src").as_posix(): path
        for path in Path("src/opselect").rglob("*")
        if path.is_file() and path.suffix not in {".so", ".pyd", ".pyc"}
    }
    compiled = {
        name.removesuffix(".py") + importlib.machinery.EXTENSION_SUFFIXES[0]
        for name, path in source.items()
        if re.search(rb"^import cython\r?$", path.read_bytes(), re.MULTILINE)
    }
    compiled.add("opselect/_cyutility" + importlib.machinery.EXTENSION_SUFFIXES[0])
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
        wheel = {name for name in archive.namelist() if not re.search(r"\.dist-info/|/$", name)}
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        sdist = {item.name.partition("/")[2] for item in archive if item.isfile()}
    wanted = {*source, *compiled, "opselect/py.typed"}
    faults = {
        "the wheel lacks": wanted - wheel,
        "the wheel should not hold": wheel - wanted,
        "the sdist lacks": {"LICENSE", "README.md", *(f"src/{name}" for name in source)} - sdist,
        "the sdist should not hold": {name for name in sdist if name.endswith((".c", ".so"))},
    }
    if any(faults.values()):
        sys.exit("\n".join(f"{fault} {sorted(names)}" for fault, names in faults.items() if names))
    print(f"the wheel holds {len(source)} source files and {len(compiled)} compiled modules")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
