#!/usr/bin/env python3
"""Time mastaba and Bevy on the same files, and print a Markdown table of times and ratios."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CITY = 254_256

Result = dict[str, Any]


@dataclass(frozen=True)
class Row:
    """One piece of work, and what each renderer is told besides."""

    title: str
    instances: int | None = CITY  # of a generated city; None is the exported town
    ours: str = ""
    theirs: str = "--mode best"
    moving: float = 0
    shadows: bool = False
    size: str = "2560x1440"
    frames: int = 600


HARDWARE = "--raster hardware"
ROWS = {
    "city": Row("city"),
    "full-detail": Row("city, `--lod-error 0`", ours="--lod-error 0"),
    "hardware": Row(f"city, `{HARDWARE}`", ours=HARDWARE),
    "hardware-full-detail": Row(f"city, `{HARDWARE} --lod-error 0`", ours=f"{HARDWARE} --lod-error 0"),
    "million": Row("city of 1,000,000", 1_000_000),
    # With so little to hide, Bevy is faster without occlusion culling.
    "thousand": Row("city of 1,000", 1_000, theirs="--mode lean+serial-render+gpu-cull"),
    "town": Row("the exported town", None),
    "moving-tenth": Row("city, 10% moving", moving=0.1),
    "moving-all": Row("city, everything moving", moving=1, theirs="--mode best --threads 14"),
    "shadows": Row("city, shadows", shadows=True),
    "shadows-hardware": Row(f"city, shadows, `{HARDWARE}`", ours=HARDWARE, shadows=True),
    "software": Row("city of 20,000, 640x360", 20_000, size="640x360", frames=20),
}
HEADINGS = ["Work", "Bevy, ms", "mastaba, ms", "Faster by", "mastaba p99, ms", "First frame, s", "Peak memory, MiB"]


def run(*command: str | Path) -> str:
    print("$", *command, file=sys.stderr, flush=True)
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def build(folder: Path, name: str) -> Path:
    manifest, target = folder / "Cargo.toml", folder / "target"
    run("cargo", "build", "--release", "--locked", "--manifest-path", manifest, "--target-dir", target, "--bin", name)
    return target / "release" / name


class Comparison:
    """Makes each scene once, and runs each command line once."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.mastaba: Path = args.mastaba.resolve() if args.mastaba else build(ROOT, "mastaba")
        self.bevy: Path = args.bevy.resolve() if args.bevy else build(HERE / "bevy", "bevy-peer")
        self.scenes: dict[int | None, Path] = {}
        self.results: dict[tuple[str | Path, ...], Result] = {}

    def scene(self, instances: int | None) -> Path:
        if instances not in self.scenes:
            seed = str(self.args.seed)
            self.args.scenes.mkdir(parents=True, exist_ok=True)
            file = self.args.scenes / (f"town-{seed}.glb" if instances is None else f"city{instances}-{seed}.glb")
            if instances is None:
                run(self.mastaba, "export", "town", "--seed", seed, "-o", file)
            else:
                run(sys.executable, HERE / "make_city.py", file, "--instances", str(instances), "--seed", seed)
            self.scenes[instances] = file
        return self.scenes[instances]

    def measure(self, *command: str | Path) -> Result:
        if command not in self.results:
            self.results[command] = json.loads(run(*command))
            if self.args.json:
                with self.args.json.open("a", encoding="utf-8") as raw:
                    print(json.dumps({"command": list(map(str, command)), **self.results[command]}), file=raw)
        return self.results[command]

    def both(self, row: Row) -> tuple[Result, Result]:
        size, frames = self.args.size or row.size, self.args.frames or row.frames
        work = [str(self.scene(row.instances)), "--size", size, "--frames", str(frames), "--moving", str(row.moving)]
        our_shadows = ["--shadows", "on" if row.shadows else "off"]
        ours = self.measure(self.mastaba, "bench", *work, "--json", *row.ours.split(), *our_shadows)
        theirs = self.measure(self.bevy, *work, *row.theirs.split(), *(["--shadows"] if row.shadows else []))
        return ours, theirs


def cells(ours: Result, theirs: Result) -> list[str]:
    our_ms, their_ms = ours["frame_ms"]["mean"], theirs["wall_ms"]["mean"]
    peak = ours["peak_rss_bytes"]
    withheld = f" ({ours['overflowed']} frames withheld)" if ours["overflowed"] else ""
    return [
        f"{their_ms:.2f}",
        f"{our_ms:.2f}{withheld}",
        f"{their_ms / our_ms:.1f}x",
        f"{ours['frame_ms']['p99']:.2f}",
        f"{theirs['first_frame_s']:.2f} / {ours['first_frame_s']:.2f}",
        f"{theirs['peak_rss_mib']} / {peak / 2**20:.0f}" if peak else "-",
    ]


def print_row(row: list[str]) -> None:
    print("|", " | ".join(row), "|", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, metavar="ROW", help=f"any of: {', '.join(ROWS)}")
    parser.add_argument("--seed", type=int, default=1, help="of the cities and the town")
    parser.add_argument("--size", metavar="WxH", help="in place of each row's own")
    parser.add_argument("--frames", type=int, help="in place of each row's own")
    parser.add_argument("--mastaba", type=Path, help="a built mastaba; otherwise it is built")
    parser.add_argument("--bevy", type=Path, help="a built bevy-peer; otherwise it is built")
    parser.add_argument("--scenes", type=Path, default=ROOT / "target" / "peer", help="where to write the scenes")
    parser.add_argument("--json", type=Path, metavar="FILE", help="append each run's command and raw result")
    return parser.parse_args()


def compare(args: argparse.Namespace) -> int:
    comparison = Comparison(args)
    usual = [name for name in ROWS if name != "software"]
    table, adapters, status = [], set(), 0
    for row in (ROWS[name] for name in args.rows or usual):
        try:
            ours, theirs = comparison.both(row)
        except subprocess.CalledProcessError:
            table.append([row.title, "failed", *["-"] * (len(HEADINGS) - 2)])
            status = 1
            continue
        adapters |= {ours["adapter"], theirs["adapter"]}
        table.append([row.title, *cells(ours, theirs)])

    for line in [HEADINGS, ["---", *["---:"] * (len(HEADINGS) - 1)], *table]:
        print_row(line)
    print(f"\nMean wall time a frame on {' and '.join(sorted(adapters))}, seed {args.seed}. Pairs are Bevy / mastaba.")
    if args.size or args.frames:
        print(f"Every row ran at {args.size or 'its own size'}, for {args.frames or 'its own number of'} frames.")
    if len(adapters) > 1:
        print("error: the renderers chose different adapters, so the ratios mean nothing", file=sys.stderr)
        return 1
    return status


if __name__ == "__main__":
    try:
        sys.exit(compare(parse_arguments()))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
