#!/usr/bin/env python3
"""Check a folder of glTF files with the mastaba command.

The folder's expected.tsv has the columns path, primitive_instances and triangles.
Each file must have those counts, and must draw the same picture with culling on and off.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SIZE = "96x64"


class Mismatch(Exception):
    """What is wrong with a file."""


def run(mastaba: Path, *arguments: str | Path) -> str:
    done = subprocess.run([mastaba, *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Mismatch(f"{arguments[0]} exited with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def picture(mastaba: Path, file: Path, culling: str) -> bytes:
    """The encoder is deterministic, so equal pictures are equal files."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "picture.png")
        run(mastaba, "render", file, "-o", output, "--size", SIZE, "--culling", culling)
        return output.read_bytes()


def check(mastaba: Path, file: Path, row: dict[str, str]) -> None:
    info = json.loads(run(mastaba, "info", file, "--json"))
    for ours, theirs in {"instances": "primitive_instances", "triangles": "triangles"}.items():
        if info[ours] != int(row[theirs]):
            raise Mismatch(f"{info[ours]} {ours}, expected {row[theirs]}")
    if picture(mastaba, file, "occlusion") != picture(mastaba, file, "off"):
        raise Mismatch("culling changes the picture")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mastaba", type=Path, required=True, help="the built command")
    args = parser.parse_args()
    with (args.folder / "expected.tsv").open(encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))

    def passes(row: dict[str, str]) -> bool:
        try:
            check(args.mastaba.resolve(), args.folder / row["path"], row)
        except Mismatch as mismatch:
            print(f"FAILED {row['path']}: {mismatch}", flush=True)
            return False
        return True

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = sum(pool.map(passes, rows))
    print(f"glTF: {passed} passed, {len(rows) - passed} failed")
    return 0 if rows and passed == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
