"""Builds the extensions. Everything else is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# PMIVEC_SANITIZE=1 builds with Cython's bounds checks, AddressSanitizer and UBSan.
SANITIZE = os.environ.get("PMIVEC_SANITIZE") == "1"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if SANITIZE else []


def flags_for(compiler_type: str) -> list[str]:
    if compiler_type == "msvc":
        return ["/O2", "/std:c11"]
    if SANITIZE:
        return ["-O1", "-g1", "-fno-wrapv", *SANITIZERS]
    flags = ["-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-ffp-contract=fast"]
    if compiler_type == "mingw32" and sys.maxsize > 2**32:
        flags.append("-DMS_WIN64=")  # older Pythons' headers find out that they are 64-bit only under MSVC
    return flags


class BuildWithFlags(build_ext):
    """Only now is the compiler known: on Windows it may be MSVC or MinGW."""

    def build_extension(self, ext: Extension) -> None:
        ext.extra_compile_args = flags_for(self.compiler.compiler_type)
        super().build_extension(ext)


def extension(name: str, native_folder: str) -> Extension:
    native = Path(native_folder)
    source = Path(*name.split(".")).with_suffix(".pyx")
    return Extension(
        name,
        sources=[path.as_posix() for path in (source, *sorted(native.glob("*.c")))],
        depends=[path.as_posix() for path in sorted(native.glob("*.h"))],
        include_dirs=[source.parent.as_posix()],
        extra_link_args=SANITIZERS,
    )


setup(
    cmdclass={"build_ext": BuildWithFlags},
    ext_modules=cythonize(
        [
            extension("gensim_pmivec._native._kernel", "gensim_pmivec/_native/kernel"),
            extension("gensim_pmivec._corpus._words", "gensim_pmivec/_corpus/native"),
            extension("gensim_pmivec._graphs._walker", "gensim_pmivec/_graphs/native"),
        ],
        build_dir="build/sanitize" if SANITIZE else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": SANITIZE,
            "wraparound": False,
            "cdivision": True,
        },
    ),
)
