"""Builds the two extensions. Everything else is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# PMIVEC_SANITIZE=1 builds with Cython's bounds checks, AddressSanitizer and UBSan.
SANITIZE = os.environ.get("PMIVEC_SANITIZE") == "1"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if SANITIZE else []

if sys.platform == "win32":
    FLAGS = ["/O2", "/std:c11"]
elif SANITIZE:
    FLAGS = ["-O1", "-g1", "-fno-wrapv", *SANITIZERS]
else:
    FLAGS = ["-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-ffp-contract=fast"]


def extension(name: str, native_folder: str) -> Extension:
    native = Path(native_folder)
    source = Path(*name.split(".")).with_suffix(".pyx")
    return Extension(
        name,
        sources=[path.as_posix() for path in (source, *sorted(native.glob("*.c")))],
        depends=[path.as_posix() for path in sorted(native.glob("*.h"))],
        include_dirs=[source.parent.as_posix()],
        extra_compile_args=FLAGS,
        extra_link_args=SANITIZERS,
    )


setup(
    ext_modules=cythonize(
        [
            extension("gensim_pmivec._native._kernel", "gensim_pmivec/_native/tile"),
            extension("gensim_pmivec._text._words", "gensim_pmivec/_text/native"),
        ],
        build_dir="build/sanitize" if SANITIZE else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": SANITIZE,
            "wraparound": False,
            "cdivision": True,
        },
    )
)
