"""Times Tailrace beside its peers. A ratio below 1 beats the fastest peer."""

import argparse
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from .cases import all_cases
from .runner import Result, measure, measure_first_runs
from .targets import misses

CORES = len(os.sched_getaffinity(0))
ROW = "{:<34} {:<23} {:>9} {:>6} {:>4} {:>8} {:>9} {:>8} {:>13}  {}"
HEADINGS = ("case", "contender", "median ms", "ratio", "runs", "cpu ms", "first ms", "peak MiB", "output bytes")


def line(r: Result) -> str:
    if r.status != "ok":
        return f"{r.case:<34} {r.contender:<23} {r.status}: {r.note}"
    ratio, peak = f"{r.ratio:.2f}" if r.ratio else "-", f"{(r.peak_bytes or 0) / 2**20:.0f}"
    figures = (f"{r.median_ms:.2f}", ratio, len(r.runs_ms), f"{r.cpu_ms:.1f}", f"{r.first_ms:.1f}", peak)
    return ROW.format(r.case, r.contender, *figures, f"{r.output_bytes:,}", r.note and f"unranked: {r.note}").rstrip()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m yardstick", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="GROUP or CASE", help="default: everything")
    parser.add_argument("--threads", type=int, default=1, choices=range(1, CORES + 1), metavar="N")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="varies the synthetic data and the rows taken")
    parser.add_argument("--no-memory-map", action="store_true", help="Tailrace reads its files; the peers still map")
    parser.add_argument("--first-run", action="store_true", help="time only the first run of fresh processes")
    parser.add_argument("--json", action="store_true", help="one JSON object per line")
    parser.add_argument("--save", type=Path, metavar="FILE", help="also write the JSON lines to a file")
    parser.add_argument("--check", action="store_true", help="list the targets missed, and fail if there are any")
    args = parser.parse_args()
    cases = all_cases(args.seed, memory_map=not args.no_memory_map)
    for name in set(args.names) - {n for c in cases for n in (c.name, c.name.split("/")[0])}:
        parser.error(f"no group or case {name!r}; the cases are:\n" + "\n".join(c.name for c in cases))
    if not args.json:
        print(ROW.format(*HEADINGS, ""))

    def record(result: Result) -> str:
        return json.dumps(asdict(result) | {"threads": args.threads, "seed": args.seed})

    results: list[Result] = []
    missed: list[str] = []
    for case in cases:
        if args.names and not {case.name, case.name.split("/")[0]} & set(args.names):
            continue
        measured = (measure_first_runs if args.first_run else measure)(case, args.threads)
        missed += misses(measured)
        for r in measured:
            results.append(r)
            if args.json:
                print(record(r), flush=True)
            elif r.status != "skipped":
                print(line(r), flush=True)
    if args.save:
        args.save.parent.mkdir(parents=True, exist_ok=True)
        args.save.write_text("".join(f"{record(r)}\n" for r in results))
    if skipped := sorted({r.contender for r in results if r.status == "skipped"}):
        print(f"skipped, not installed: {', '.join(skipped)}", file=sys.stderr)
    if args.check:
        print(*missed, f"{len(missed)} targets missed", sep="\n", file=sys.stderr)
        return int(bool(missed))
    return int(any(r.contender.startswith("tailrace") and r.status in ("wrong", "failed") for r in results))


if __name__ == "__main__":
    sys.exit(main())
