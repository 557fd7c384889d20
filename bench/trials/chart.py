"""Draws the README's chart from saved results: python -m trials.chart TRIALS YARDSTICK CHART.svg."""

import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from yardstick.contenders import CONTENDERS

JOBS = {
    "duckdb/tpch": "TPC-H in DuckDB",
    "duckdb/visits": "A web log's queries in DuckDB",
    "polars/queries": "Lazy queries in Polars",
    "parquet/snappy": "Reading Parquet (Snappy)",
    "parquet/zstd": "Reading Parquet (zstd)",
    "text/csv": "Reading CSV",
    "text/ndjson": "Reading NDJSON",
    "convert/to-parquet": "Converting to Parquet",
    "lookup/rows": "Rows by number",
    "lookup/keys": "Rows by key",
    "lake/disk": "A folder of 744 files",
    "lake/store": "Tables in an object store",
}
STEPS = {
    "strings/fsst-urls": "A million FSST strings to Arrow",
    "scan/lineitem-full": "TPC-H lineitem to Arrow",
    "scan/lineitem-q6": "The same, filtered as in query 6",
    "export/flights-parquet": "Vortex to Parquet",
    "export/flights-ndjson": "Vortex to NDJSON",
    "write/lineitem-small-default": "Arrow to Vortex",
}
WIDTH, ROW_HEIGHT, BAR_HEIGHT = 820, 22, 14
BARS_LEFT, BARS_WIDTH = 240, 400
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.title { font-weight: 600 } .figure { font-size: 12px }
.paper { fill: #ffffff } .ours { fill: #0969da } .worst { fill: #b6d7fb } .peer { stroke: #cf222e }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .paper { fill: #0d1117 } .ours { fill: #4493f8 } .worst { fill: #1f3d66 }
}
"""

Results = list[dict[str, Any]]


@dataclass(frozen=True)
class Bar:
    """Ratios to the fastest peer. A single step has no worst."""

    label: str
    ratio: float
    worst: float | None = None


def job_bar(results: Results, trial: str) -> Bar:
    ratios = [r["ratio"] for r in results if r["trial"] == trial]
    if not ratios:
        raise SystemExit(f"the results hold no comparison for {trial}")
    return Bar(JOBS[trial], statistics.geometric_mean(ratios), max(ratios))


def step_bar(results: Results, case: str) -> Bar:
    ranked = [r for r in results if r["case"] == case and r["status"] == "ok" and not r["note"]]
    ours = [r["median_ms"] for r in ranked if r["contender"] == "tailrace"]
    peers = [r["median_ms"] for r in ranked if CONTENDERS[r["contender"]].peer]
    if not ours or not peers:
        raise SystemExit(f"the results hold no comparison for {case}")
    return Bar(STEPS[case], ours[0] / min(peers))


def text(kind: str, x: float, y: int, words: str) -> str:
    return f'<text class="{kind}" x="{x:.0f}" y="{y + BAR_HEIGHT - 2}">{escape(words)}</text>'


def draw(bar: Bar, scale: float, y: int) -> list[str]:
    def rectangle(kind: str, ratio: float) -> str:
        return f'<rect class="{kind}" x="{BARS_LEFT}" y="{y}" width="{scale * ratio:.0f}" height="{BAR_HEIGHT}"/>'

    behind = [] if bar.worst is None else [rectangle("worst", bar.worst)]
    figure = f"{bar.ratio:.2f}" + ("" if bar.worst is None else f", at worst {bar.worst:.2f}")
    return [
        text("label", 12, y, bar.label),
        *behind,
        rectangle("ours", bar.ratio),
        text("figure", BARS_LEFT + BARS_WIDTH + 12, y, figure),
    ]


def chart(sections: dict[str, list[Bar]]) -> str:
    scale = BARS_WIDTH / max(1.0, *(bar.worst or bar.ratio for bars in sections.values() for bar in bars))
    parts = [text("title", 12, 10, "Tailrace's time over the fastest peer's, on one thread. Shorter is better.")]
    y = top = 10 + ROW_HEIGHT
    for heading, bars in sections.items():
        parts.append(text("title", 12, y + 6, heading))
        y += ROW_HEIGHT + 6
        for bar in bars:
            parts += draw(bar, scale, y)
            y += ROW_HEIGHT
    level = BARS_LEFT + scale
    parts.append(f'<line class="peer" x1="{level:.0f}" x2="{level:.0f}" y1="{top + ROW_HEIGHT}" y2="{y}"/>')
    parts.append(text("figure", level - 42, y, "the fastest peer"))
    height = y + ROW_HEIGHT
    opening = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">',
        f"<style>{STYLE}</style>",
        f'<rect class="paper" width="{WIDTH}" height="{height}" rx="6"/>',
    ]
    return "\n".join([*opening, *parts, "</svg>\n"])


def load(path: Path) -> Results:
    return [json.loads(line) for line in path.read_text().splitlines()]


if __name__ == "__main__":
    saved_trials, saved_yardstick, drawing = map(Path, sys.argv[1:])
    jobs = [job_bar(load(saved_trials), trial) for trial in JOBS]
    steps = [step_bar(load(saved_yardstick), case) for case in STEPS]
    drawing.write_text(chart({"Whole jobs: the mean of their steps, and the worst step": jobs, "Single steps": steps}))
