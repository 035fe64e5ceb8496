"""Time crawlsight beside DuckDB, ClickHouse and GoAccess on generated logs, and print the ratios.

Whole processes run in turn with the log in the page cache, and crawlsight's counts are checked against the truth.
"""
import argparse
import json
import os
import pathlib
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

BENCH = pathlib.Path(__file__).resolve().parent
CASES = ("combined", "iis", "gzip", "cloudflare")
LINES = {"cloudflare": 2_500_000}  # About a gigabyte, like the others at the generator's default.


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    errors: str


def run(*command: object) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{command[0]} failed: {errors.read()}")
        return Run(seconds, usage.ru_maxrss * 1024 / 1e6, output.read(), errors.read())


def prepare(work: pathlib.Path, case: str, generator_options: list[str]) -> tuple[str, pathlib.Path]:
    """Return the case's format and log, generating the log unless an earlier run left it."""
    form = "combined" if case == "gzip" else case
    folder = work / "".join([form, *generator_options])
    if not (folder / "truth.json").exists():
        run(sys.executable, BENCH / "make_log.py", folder, "--format", form, "--lines", LINES.get(form, 4_000_000),
            *generator_options)
    log = folder / ("access.log.gz" if case == "gzip" else "access.log")
    if not log.exists():
        run("gzip", "--keep", folder / "access.log")
    return form, log


def counts(report: dict[str, Any]) -> dict[str, Any]:
    """Put a report into the shape of truth.json."""
    crawlers: dict[str, Any] = {}
    for entry in report["crawlers"]:
        figures = {key: entry[key] for key in ("requests", "bytes", "with_query")}
        crawlers.setdefault(entry["id"], {})[entry["verdict"]] = figures | entry["status"]
    return {"requests": report["input"]["requests"], "crawlers": crawlers}


def compare(binary: str, case: str, form: str, log: pathlib.Path, rounds: int, with_goaccess: bool) -> str:
    ranges = log.parent / "ranges"
    report = (binary, "report", log, "--ranges", ranges, "--offline", "--json")
    if counts(json.loads(run(*report).output)) != json.loads((log.parent / "truth.json").read_text()):
        sys.exit(f"{log}: the counts differ from the truth")
    ours, duckdb, clickhouse = [], [], []
    for _ in range(rounds):
        ours.append(run(*report))
        duckdb.append(run(BENCH / "peers/duckdb.sh", form, log, ranges).seconds)
        clickhouse.append(float(run("node", BENCH / "peers/clickhouse.cjs", form, log, ranges).errors.split()[-1]))
    seconds = statistics.median(result.seconds for result in ours)
    peers = [statistics.median(duckdb), statistics.median(clickhouse)]
    row = (f"| {case} | {seconds:.2f} s | {max(result.megabytes for result in ours):.0f} MB | {peers[0]:.2f} s "
           f"| {peers[1]:.2f} s | **{min(peers) / seconds:.1f}x** |")
    if not with_goaccess:
        return row + " |"
    goaccess = run("goaccess", log, "--log-format=COMBINED", "--crawlers-only", "--no-progress", "-o", "json").seconds
    return row + f" {goaccess:.0f} s, **{goaccess / seconds:.0f}x** |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("work", type=pathlib.Path, help="where the logs are kept between runs")
    parser.add_argument("--cases", nargs="+", default=CASES)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--no-goaccess", action="store_true")
    parser.add_argument("--generator", type=shlex.split, default=[], help='options for make_log.py: "--seed 2"')
    args = parser.parse_args()
    print("| Log | crawlsight | Peak memory | DuckDB | ClickHouse | Against the faster | GoAccess |")
    print("|---|---|---|---|---|---|---|")
    for case in args.cases:
        form, log = prepare(args.work, case, args.generator)
        print(compare(args.binary, case, form, log, args.rounds, case == "combined" and not args.no_goaccess),
              flush=True)


if __name__ == "__main__":
    main()
