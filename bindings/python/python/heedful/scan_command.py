"""`heedful-scan`: searches an archive of recordings on Ray, into Parquet. Run it again to resume."""

import argparse
import sys

from .cluster import scan


def main() -> int:
    parser = argparse.ArgumentParser(prog="heedful-scan", description=__doc__)
    parser.add_argument("sources", nargs="+", help="recordings, folders, or CSV files that list them in a path column")
    parser.add_argument("-o", "--output", required=True, help="the folder for episodes.parquet and files.parquet")
    parser.add_argument("--workers", type=int, help="how many to start on this machine (default: one for each core)")
    parser.add_argument("--address", help="join the Ray cluster at HOST:PORT, or 'auto', instead")
    parser.add_argument("--sensitivity", choices=["low", "medium", "high"], default="medium")
    parser.add_argument("--model", help="a model file to use instead of the built-in one")
    parser.add_argument("--profile", help="apply what this profile has learned")
    parser.add_argument("--channel", type=int, help="take only this channel, counted from 1")
    options = parser.parse_args()
    try:
        files = scan(**vars(options))
    except (OSError, ValueError, RuntimeError, ImportError, OverflowError) as error:
        print(f"heedful-scan: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("heedful-scan: stopped; run the same command again to resume", file=sys.stderr)
        return 130
    for row in files:
        if row["problem"]:
            print(f"heedful-scan: {row['file']}: {row['problem']}", file=sys.stderr)
    print(f"Wrote the episodes of {len(files)} recordings to {options.output}.")
    return int(any(row["duration_s"] is None for row in files))
