#!/usr/bin/env python3
"""Draws docs/performance.svg from the table "Server CPU" in docs/performance.md.

Usage: scripts/chart.py [--check]    --check fails if the picture is out of date.
"""
import re
import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
LEFT, TOP, WIDTH, ROW, BAR, UNIT = 300, 44, 780, 38, 14, 150
OURS, THEIRS = "#1f6fb2", "#a3a9b0"


def read_rows() -> list[tuple[str, float, float | None]]:
    """Gives each command, Sanjuro's ratio, and ENet's where there is one."""
    section = (DOCS / "performance.md").read_text().split("## Server CPU")[1].split("\n## ")[0]
    rows = []
    for line in section.splitlines():
        if line.startswith("| `"):
            cells = [cell.strip(" `*") for cell in line.split("|")[1:-1]]
            enet = float(cells[5]) if re.fullmatch(r"[0-9.]+", cells[5]) else None
            rows.append((cells[0], float(cells[3]), enet))
    return rows


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def bar(x: float, y: float, length: float, colour: str, label: str) -> str:
    # A label must not sit on the line that marks a ratio of 1.
    end = UNIT if UNIT - 40 < length < UNIT else length
    return (f'<rect x="{x:.0f}" y="{y:.0f}" width="{length:.0f}" height="{BAR}" fill="{colour}"/>'
            + text(x + end + 5, y + BAR - 2, label))


def draw() -> str:
    rows = read_rows()
    bottom = TOP + ROW * len(rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 26}" '
             'font-family="sans-serif" font-size="12">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(12, 24, "Server CPU over bare UDP; less is better"),
             bar(LEFT, 12, BAR, OURS, "Sanjuro, encrypted"),
             bar(LEFT + 160, 12, BAR, THEIRS, "ENet, unencrypted")]
    for index, (command, ours, enet) in enumerate(rows):
        y = TOP + ROW * index
        parts += [text(LEFT - 8, y + BAR - 2, command, "end"),
                  bar(LEFT, y, ours * UNIT, OURS, f"{ours:.2f}")]
        if enet:
            parts.append(bar(LEFT, y + BAR + 1, enet * UNIT, THEIRS, f"{enet:.2f}"))
    parts += [f'<path d="M{LEFT + UNIT} {TOP - 6}V{bottom}" stroke="black" stroke-dasharray="3"/>',
              text(LEFT + UNIT, bottom + 14, "recvfrom + sendto", "middle"), "</svg>\n"]
    return "\n".join(parts)


def main() -> int:
    picture = DOCS / "performance.svg"
    if sys.argv[1:] == ["--check"]:
        if picture.read_text() != draw():
            sys.exit("docs/performance.svg is out of date: run scripts/chart.py")
    elif sys.argv[1:]:
        sys.exit(__doc__)
    else:
        picture.write_text(draw())
    return 0


if __name__ == "__main__":
    sys.exit(main())
