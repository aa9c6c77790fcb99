"""Compiles every module that imports `cython`; the rest of the build is in pyproject.toml."""

import os
import re
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# No fused multiply-add: one seed must give the same choices on every processor.
FLAGS = [] if os.name == "nt" else ["-O2", "-g0", "-ffp-contract=off"]
JOBS = os.cpu_count() or 1

if __name__ == "__main__":
    extensions = [
        Extension(
            ".".join(path.relative_to("src").with_suffix("").parts),
            [path.as_posix()],
            extra_compile_args=FLAGS,
        )
        for path in sorted(Path("src").rglob("*.py"))
        if re.search(r"^import cython$", path.read_text(encoding="utf-8"), re.MULTILINE)
    ]
    setup(
        ext_modules=cythonize(
            extensions,
            build_dir="build/cython",
            include_path=["src"],
            nthreads=JOBS,
            compiler_directives={"language_level": 3, "cdivision": True, "auto_pickle": False},
        ),
        options={"build_ext": {"parallel": JOBS}},
    )
