"""Every command that writes a file, on disks and in folders that resist."""

import errno
import os
import sys
from pathlib import Path

import pytest
from checks import in_child, needs_fork

WRITERS = [
    "train topics.txt --quiet --epochs 1 -o out",
    "train topics.txt --quiet --epochs 1 -o out.gz",
    "train topics.txt --quiet --epochs 1 -o new --checkpoint out",
    "export saved --format text -o out",
    "export saved --format binary -o out.gz",
    "export saved --format keyedvectors -o out",
]


@needs_fork
@pytest.mark.parametrize("line", [*WRITERS, "export saved --format projector -o out", "report saved -o out"])
def test_a_full_disk_is_one_line_with_the_file_and_the_cause(pmivec, line):
    import resource

    name = "out/vectors.tsv" if "projector" in line else line.split()[-1]
    before = set(Path().rglob("*"))

    def write():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        assert pmivec.refusal(line) == f"pmivec: {name}: File too large"

    assert in_child(write)
    assert set(Path().rglob("*")) - {Path(name).parent} == before


@pytest.mark.parametrize("line", [*WRITERS, "report saved -o out"])
def test_a_read_only_output_is_kept_even_with_force(pmivec, line):
    output = Path(line.split()[-1])
    output.write_text("old")
    output.chmod(0o444)
    assert pmivec.refusal(line, "--force") == f"pmivec: {output}: The file is read-only"
    assert output.read_text() == "old"


@needs_fork
@pytest.mark.parametrize("line", WRITERS)
def test_a_writable_output_is_replaced_where_no_file_can_be_made_beside_it(pmivec, line):
    output, here = Path(line.split()[-1]), Path.cwd()
    for existing in output, Path("new"):
        existing.write_text("old")

    def refuse_new_files(event, arguments):
        if event == "open" and isinstance(arguments[0], str | Path) and arguments[2] & os.O_WRONLY:
            path = Path(arguments[0]).absolute()
            if here in (path, path.parent) and not path.is_file():
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))

    def write():
        sys.addaudithook(refuse_new_files)
        assert pmivec(line, "--force").status == 0

    before = output.stat().st_ino
    assert in_child(write)
    assert (output.stat().st_ino, output.stat().st_size > 1000) == (before, True)
