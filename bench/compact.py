"""Times scans of compact files that vortex-data wrote, which are mostly Pco and Zstd, beside vortex-data itself.

    python bench/compact.py [--threads N] [CASE ...]

The queries, the method and the checks of each result are the yardstick's. The exit status is 1 if a result is wrong, or
if Tailrace is the slower.
"""

import argparse
import sys
from dataclasses import replace

from yardstick.__main__ import HEADINGS, ROW, line
from yardstick.cases import VORTEX, all_cases
from yardstick.runner import measure

CASES = {
    case.name.removeprefix("scan/"): replace(case, source="compact.vortex", contenders=VORTEX)
    for case in all_cases(seed=0)
    if case.name.startswith("scan/") and case.table in ("lineitem", "orders", "flights")
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; default: all")
    parser.add_argument("--threads", type=int, default=1, metavar="N")
    args = parser.parse_args()
    if unknown := set(args.names) - set(CASES):
        parser.error(f"no case {', '.join(sorted(unknown))}")

    print(ROW.format(*HEADINGS, ""))
    passed = True
    for name in args.names or CASES:
        results = measure(CASES[name], args.threads)
        print(*map(line, results), sep="\n", flush=True)
        ratio = next(result.ratio for result in results if result.contender == "tailrace")
        passed &= ratio is not None and ratio <= 1
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
