"""The files that the releases saved, by names such as "format-1/plain.model"."""

import json
import re
import tarfile
from pathlib import Path

FILES, ANSWERS = {}, {}
for path in sorted(Path(__file__).parent.glob("format-*.tar.xz")):
    release = path.name.removesuffix(".tar.xz")
    with tarfile.open(path) as archive:
        members = filter(tarfile.TarInfo.isfile, archive)
        FILES |= {f"{release}/{member.name}": archive.extractfile(member).read() for member in members}
    answers = json.loads(FILES[f"{release}/answers.json"])
    ANSWERS |= {f"{release}/{name}": each for name, each in answers.items()}


def unpack(name, folder):
    """Put the file with its side files, or the folder with its files, in `folder`."""
    for each in FILES:
        if each == name or re.fullmatch(re.escape(name) + r"(\.[0-9a-f]{16}\.|/).*", each):
            target = Path(folder, each.partition("/")[2])
            target.parent.mkdir(exist_ok=True)
            target.write_bytes(FILES[each])
    return Path(folder, Path(name).name)
