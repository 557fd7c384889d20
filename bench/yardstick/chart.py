"""Draws the README's chart from saved results: python -m yardstick.chart RESULTS CHART.svg."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from .contenders import CONTENDERS

CASES = {
    "strings/fsst-urls": "A million FSST strings to Arrow",
    "scan/lineitem-full": "TPC-H lineitem to Arrow",
    "scan/lineitem-q6": "TPC-H lineitem, filtered as in query 6",
    "scan/lineitem-take10": "Ten rows out of three million",
    "export/flights-parquet": "Vortex to Parquet (flights)",
    "export/flights-ndjson": "Vortex to NDJSON (flights)",
    "parquet/lineitem-small-zstd": "Arrow to Parquet (lineitem)",
    "json/lineitem-small": "Arrow to NDJSON (lineitem)",
    "write/lineitem-small-default": "Arrow to Vortex (lineitem)",
}
WIDTH, TOP, ROW_HEIGHT, BAR_HEIGHT = 820, 44, 42, 14
BARS_LEFT, BARS_WIDTH = 280, 380
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.title { font-weight: 600 } .figure { font-size: 12px }
.paper { fill: #ffffff } .ours { fill: #0969da } .peer { fill: #afb8c1 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .paper { fill: #0d1117 } .ours { fill: #4493f8 } .peer { fill: #59636e }
}
"""


@dataclass(frozen=True)
class Time:
    contender: str
    milliseconds: float


def ours_and_fastest_peer(results: list[dict[str, Any]], case: str) -> tuple[Time, Time]:
    ranked = [r for r in results if r["case"] == case and r["status"] == "ok" and not r["note"]]
    ours = [r for r in ranked if r["contender"] == "tailrace"]
    peers = [r for r in ranked if CONTENDERS[r["contender"]].peer]
    if not ours or not peers:
        raise SystemExit(f"the results hold no comparison for {case}")
    peer = min(peers, key=lambda r: r["median_ms"])
    return Time("Tailrace", ours[0]["median_ms"]), Time(peer["contender"], peer["median_ms"])


def bar(kind: str, time: Time, longest: float, y: int) -> str:
    width = BARS_WIDTH * time.milliseconds / longest
    figure = f"{time.milliseconds:.{0 if time.milliseconds >= 10 else 1}f} ms  {escape(time.contender)}"
    return (
        f'<rect class="{kind}" x="{BARS_LEFT}" y="{y}" width="{width:.1f}" height="{BAR_HEIGHT}" rx="2"/>'
        f'<text class="figure" x="{BARS_LEFT + width + 6:.1f}" y="{y + BAR_HEIGHT - 3}">{figure}</text>'
    )


def chart(results: list[dict[str, Any]]) -> str:
    height = TOP + ROW_HEIGHT * len(CASES)
    title = "Time on one thread, beside the fastest peer (shorter is better; each pair has its own scale)"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">',
        f"<style>{STYLE}</style>",
        f'<rect class="paper" width="{WIDTH}" height="{height}" rx="6"/>',
        f'<text class="title" x="12" y="24">{title}</text>',
    ]
    for row, (case, label) in enumerate(CASES.items()):
        ours, peer = ours_and_fastest_peer(results, case)
        longest, y = max(ours.milliseconds, peer.milliseconds), TOP + row * ROW_HEIGHT
        parts.append(f'<text x="12" y="{y + BAR_HEIGHT + 5}">{escape(label)}</text>')
        parts += [bar("ours", ours, longest, y), bar("peer", peer, longest, y + BAR_HEIGHT + 2)]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    saved, drawing = map(Path, sys.argv[1:])
    drawing.write_text(chart([json.loads(line) for line in saved.read_text().splitlines()]))
