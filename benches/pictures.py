#!/usr/bin/env python3
"""Measure, on every frame of a scene's path, what detail, culling and the rasteriser do to the picture."""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# A difference of more than this many 8-bit steps can be seen.
VISIBLE_STEPS = 8


class Film:
    """The frames of one run of `mastaba render`."""

    def __init__(self, args: argparse.Namespace, folder: Path, *options: str) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        stats = self.folder / "stats.jsonl"
        work = [*args.scene, "--size", args.size, "--frames", str(args.frames), *options]
        command = [args.mastaba, "render", *work, "--stats", stats, "-o", self.folder / "{}.png"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        self.stats = [json.loads(line) for line in stats.read_text(encoding="utf-8").splitlines()]

    def frame(self, index: int) -> NDArray[np.int32]:
        with Image.open(self.folder / f"{index}.png") as image:
            return np.asarray(image, dtype=np.int32)[..., :3]

    def counts(self, name: str) -> NDArray[np.float64]:
        return np.array([line[name] for line in self.stats], dtype=np.float64)


def differences(a: Film, b: Film) -> NDArray[np.float64]:
    """For each frame: the mean squared error, the pixels more than a step apart, and the share visibly apart."""

    def compare(index: int) -> tuple[float, float, float]:
        steps = np.abs(a.frame(index) - b.frame(index))
        worst = steps.max(axis=2)
        return float((steps * steps).mean()), float((worst > 1).sum()), float((worst > VISIBLE_STEPS).mean())

    with ThreadPoolExecutor() as pool:
        return np.array(list(pool.map(compare, range(len(a.stats)))))


def measure(args: argparse.Namespace, folder: Path) -> None:
    usual, full = Film(args, folder), Film(args, folder, "--lod-error", "0")
    half = args.frames // 2
    decibels = 10 * np.log10(255**2 / np.maximum(differences(usual, full)[:, 0], 1e-9))
    kept = usual.counts("triangles")[half:].sum() / full.counts("triangles")[half:].sum()
    print(f"default detail against full: at least {decibels.min():.1f} dB, in frame {decibels.argmin()}")
    print(f"triangles that it draws in the second half: {kept:.0%}")

    drawn = (usual.counts("drawn") / usual.counts("instances"))[2:half]
    print(f"instances drawn in the first half, once settled: {drawn.mean():.1%}, at most {drawn.max():.1%}")
    print(f"frames among those that draw a tenth or more: {(np.flatnonzero(drawn >= 0.1) + 2).tolist()}")
    pixels = differences(usual, Film(args, folder, "--culling", "off"))[:, 1]
    print(f"culling on against off: at most {pixels.max():.0f} pixels a frame, and {pixels.sum():.0f} in all")

    apart = differences(Film(args, folder, "--raster", "compute"), Film(args, folder, "--raster", "hardware"))[:, 2]
    print(f"compute against hardware: at most {apart.max():.4%} of pixels differ visibly")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mastaba", type=Path, default=Path("target/release/mastaba"))
    parser.add_argument("--size", default="960x540")
    parser.add_argument("--frames", type=int, default=600)
    parser.add_argument("scene", nargs=argparse.REMAINDER, help="a scene, and any options of `mastaba render`")
    with tempfile.TemporaryDirectory() as folder:
        measure(parser.parse_args(), Path(folder))


if __name__ == "__main__":
    main()
