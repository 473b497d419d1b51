"""Writes the members of models' zips into the working directory, in the form that models.h describes.

Usage: unpack.py MODEL...
"""

import pathlib
import sys
import zipfile

for path in map(pathlib.Path, sys.argv[1:]):
    with zipfile.ZipFile(path) as archive, pathlib.Path(path.name).open("wb") as seed:
        for name in archive.namelist():
            seed.write(f"\n--member {name.split('/', 1)[-1]}\n".encode() + archive.read(name))
