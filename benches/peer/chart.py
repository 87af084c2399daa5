#!/usr/bin/env python3
"""Draw the table that compare.py prints, wherever it stands in standard input, as an SVG bar chart."""

from __future__ import annotations

import sys
from html import escape
from itertools import dropwhile, takewhile

WIDTH, LABELS, ROW, BAR = 860, 290, 38, 13
SERIES = [("Bevy", "#9aa0a6"), ("mastaba", "#d9730d")]


def read_rows(lines: list[str]) -> list[tuple[str, list[float]]]:
    from_heading = dropwhile(lambda line: not line.startswith("| Work | Bevy"), lines)
    table = [line.split("|")[1:] for line in takewhile(lambda line: line.startswith("|"), from_heading)][2:]
    return [(row[0].strip().replace("`", ""), [float(cell.split()[0]) for cell in row[1:3]]) for row in table]


def draw(rows: list[tuple[str, list[float]]]) -> str:
    scale = (WIDTH - LABELS - 110) / max(max(times) for _, times in rows)
    parts = [f'<rect width="100%" height="100%" fill="white"/><text x="{LABELS}" y="22">Milliseconds a frame</text>']
    for index, (title, times) in enumerate(rows):
        top = ROW * (index + 1)
        parts.append(f'<text x="{LABELS - 10}" y="{top + BAR + 5}" text-anchor="end">{escape(title)}</text>')
        for place, (time, (name, color)) in enumerate(zip(times, SERIES)):
            y, length = top + place * (BAR + 1), time * scale
            label = f"{time:.1f} {name}" if index == 0 else f"{time:.1f}"
            parts.append(f'<rect x="{LABELS}" y="{y}" width="{length:.1f}" height="{BAR}" fill="{color}"/>')
            parts.append(f'<text x="{LABELS + length + 5:.1f}" y="{y + BAR - 2}">{label}</text>')
    size = f'width="{WIDTH}" height="{ROW * (len(rows) + 1)}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, *parts, "</svg>"])


if __name__ == "__main__":
    found = read_rows(sys.stdin.readlines())
    if not found:
        sys.exit("error: standard input holds no table from compare.py")
    print(draw(found))
