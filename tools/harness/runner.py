"""Runs tests a few at a time and reports them."""

from __future__ import annotations

import argparse
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from harness import cases, process

MIN_REFERENCE_TIMEOUT = 300.0


class Failure(Exception):
    """A test did not see what it expected."""


@dataclass(frozen=True)
class Test:
    name: str
    run: Callable[[], None]  # Raises Failure.


def first_difference(expected: bytes, actual: bytes) -> str:
    def show(line: bytes | None) -> str:
        return "end of output" if line is None else repr(line.decode(errors="replace")[:300])

    pairs = zip_longest(expected.splitlines(keepends=True), actual.splitlines(keepends=True))
    for number, (want, got) in enumerate(pairs, 1):
        if want != got:
            return f"line {number}: expected {show(want)}, got {show(got)}"
    return "same stdout"


def expect_match(expected: process.Result, actual: process.Result) -> None:
    if actual.matches(expected):
        return
    difference = first_difference(expected.stdout, actual.stdout)
    if actual.status == expected.status:
        raise Failure(difference)
    raise Failure(f"{difference}; expected exit status {expected.status}, but {actual.describe()}")


def case_test(case: cases.Case, java: Path, flags: Sequence[str], size: str = "short", timeout: float = 300) -> Test:
    """The test that a case gives HotSpot's stdout and exit status."""
    def run() -> None:
        case.prepare()
        expected = case.expected(size, max(timeout, MIN_REFERENCE_TIMEOUT))
        expect_match(expected, case.run(java, flags, size, timeout))

    return Test(" ".join([case.name, *flags]), run)


def _verdict(test: Test) -> tuple[str, str]:
    start = time.monotonic()
    try:
        test.run()
    except cases.NoSuchSize as error:
        return "SKIP", f"{test.name}: {error}"
    except (Failure, cases.CaseError, OSError) as error:
        return "FAIL", f"{test.name}: {error}"
    return "PASS", f"{test.name}: {time.monotonic() - start:.2f} s"


def run_tests(tests: Sequence[Test], jobs: int, verbose: bool) -> int:
    """Ends with the line `N passed, N failed`, and returns the exit status."""
    verdicts: list[str] = []
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # What the VM caches in one run of the tests must reach neither the next nor the user's own cache.
    vm_cache = tempfile.TemporaryDirectory(prefix="vm-cache-", ignore_cleanup_errors=True)
    os.environ["XDG_CACHE_HOME"] = vm_cache.name
    pool = ThreadPoolExecutor(jobs)
    try:
        for finished in as_completed([pool.submit(_verdict, test) for test in tests]):
            verdict, text = finished.result()
            verdicts.append(verdict)
            if verdict != "PASS" or verbose:
                print(verdict, text, flush=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        process.kill_running()
        vm_cache.cleanup()
    passed, failed = verdicts.count("PASS"), verdicts.count("FAIL")
    if not passed and not failed:
        print("FAIL no test was selected and run")
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


def parse_arguments(parser: argparse.ArgumentParser, jobs: int) -> argparse.Namespace:
    """Adds the options that all test commands have, and reads the command line."""
    parser.add_argument("-j", dest="jobs", metavar="N", type=int, default=jobs, help="tests to run at a time")
    parser.add_argument("-v", dest="verbose", action="store_true", help="also list the passes, with their times")
    parser.add_argument("--timeout", metavar="S", type=float, default=300.0, help="seconds allowed per run")
    arguments = sys.argv[1:]
    while "--flags" in arguments[:-1]:  # argparse would take a value such as -Xint for an option.
        at = arguments.index("--flags")
        arguments[at:at + 2] = [f"--flags={arguments[at + 1]}"]
    return parser.parse_intermixed_args(arguments)
