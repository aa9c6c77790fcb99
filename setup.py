"""Compiles every module that imports `cython`; the rest of the build is in pyproject.toml."""

import os
import re
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# No fused multiply-add, so that our own arithmetic rounds alike on every processor. The C library's
# `exp` and `log` need not, so a seed is sure to repeat a run only on the same kind of machine.
FLAGS = [] if os.name == "nt" else ["-O2", "-g0", "-ffp-contract=off", "-fno-math-errno"]
# A module's set-up runs once, and is much of what there is to compile.
FLAGS += ["-DCYTHON_SMALL_CODE=__attribute__((cold,optimize(0)))"] * (sys.platform == "linux")
FLAGS += os.environ.get("OPSELECT_CFLAGS", "").split()
# Cython's own helpers go into this one module, which makes each of the others quicker to build.
SHARED = "opselect._cyutility"
JOBS = os.cpu_count() or 1


class TranslateAndBuild(build_ext):
    """Translates to C only when about to compile, which metadata and the sdist never are."""

    def build_extensions(self):
        from Cython.Build import cythonize

        translated = cythonize(
            self.extensions,
            build_dir="build/cython",
            include_path=["src"],
            nthreads=JOBS,
            shared_utility_qualified_name=SHARED,
            shared_utility_features_disabled=["MemoryView"],
            compiler_directives={"language_level": 3, "cdivision": True, "auto_pickle": False},
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
        super().build_extensions()


if __name__ == "__main__":
    setup(
        ext_modules=[Extension(SHARED, [], extra_compile_args=FLAGS)]
        + [
            Extension(
                ".".join(path.relative_to("src").with_suffix("").parts),
                [path.as_posix()],
                include_dirs=["src/opselect/include"],
                extra_compile_args=FLAGS,
            )
            # The largest first, so that no core is left with one of them at the end.
            for path in sorted(Path("src").rglob("*.py"), key=lambda path: -path.stat().st_size)
            if re.search(r"^import cython$", path.read_text(encoding="utf-8"), re.MULTILINE)
        ],
        cmdclass={"build_ext": TranslateAndBuild},
        options={"build_ext": {"parallel": JOBS}},
    )
