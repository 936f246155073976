"""The files that real programs run on are made when first needed, and kept in the build folder."""

import tempfile
from pathlib import Path

from support.harness import BUILD

HERE = Path(__file__).resolve().parent
FOLDER = BUILD / "tests/apps/inputs"


def made_once(name, source, make):
    """The path of a file that make(path) writes. It is made again when `source` is newer."""
    path = FOLDER / name
    if not path.exists() or path.stat().st_mtime < source.stat().st_mtime:
        FOLDER.mkdir(parents=True, exist_ok=True)
        # Another case may be making the same file.
        with tempfile.TemporaryDirectory(dir=FOLDER) as private:
            make(Path(private) / name)
            (Path(private) / name).replace(path)
    return path
