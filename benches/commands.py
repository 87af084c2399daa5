#!/usr/bin/env python3
"""Time each command from launch to its result, on towns of several sizes, and print a Markdown table.

Where there is an X display it also times `view`, until the town is in its window. That needs xdotool.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

RUNS = 3
COMMANDS = [
    "export town {town} -o town.glb",
    "info town.glb",
    "render town.glb --size {size} -o town.png",
    "render town {town} --size {size} -o town.png",
    "render town {town} --size {size} --frames 20 -o {{}}.png",
]
VIEW = "view town {town} --size {size}"


def seconds(command: list[str], folder: str) -> float:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        if command[1] == "view":
            try:
                titled = ["xdotool", "search", "--name", "town - mastaba"]
                while process.poll() is None and subprocess.run(titled, capture_output=True, check=False).returncode:
                    time.sleep(0.02)
                if process.poll() is None:
                    return time.perf_counter() - start
            finally:
                process.terminate()
        if process.wait():
            raise SystemExit(f"error: {' '.join(command)} failed")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mastaba", type=Path, default=Path("target/release/mastaba"))
    parser.add_argument("--size", default="2560x1440")
    parser.add_argument("--scales", nargs="+", default=["0.1", "1", "10"])
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    commands = COMMANDS + [VIEW] * ("DISPLAY" in os.environ)

    def column(scale: str) -> list[str]:
        town = f"--seed {args.seed} --scale {scale}"
        lines = [[str(args.mastaba.resolve()), *line.format(town=town, size=args.size).split()] for line in commands]
        with tempfile.TemporaryDirectory() as folder:
            return [f"{min(seconds(line, folder) for _ in range(RUNS)):.2f}" for line in lines]

    print(f"| Seconds, best of {RUNS} |", " | ".join(f"`--scale {scale}`" for scale in args.scales), "|")
    print("| --- |" + " ---: |" * len(args.scales))
    for line, *cells in zip(commands, *map(column, args.scales)):
        title = " ".join(line.format(town="", size=args.size).split())
        print(f"| `{title}` |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
