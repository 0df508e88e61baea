"""Tests made of random programs, and the reduction of one that fails."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from generator import generate
from harness import cases
from harness.process import CACHE
from harness.runner import Failure, Test, case_test

# Compiles early, and at the same points in every run, so that a failure can be repeated and reduced.
EAGER = ["-Xbatch", "-XX:-WarmCache", "-XX:WarmThreshold=50", "-XX:HotThreshold=300", "-XX:+VerifyGraphs"]

MODES: list[list[str]] = [
    [],
    ["-Xint"],
    ["-XX:Interpreter=portable"],
    EAGER,
    [*EAGER, "-XX:TieredStopAtLevel=1"],
    [*EAGER, "-XX:+StressDeoptimization"],
    [*EAGER, "-XX:StressGCInterval=2000", "-XX:+UseSerialGC"],
]


def write_program(seed: int) -> cases.Program:
    path = CACHE / "random" / f"Random{seed}.java"
    source = generate(seed, path.stem)
    if not path.exists() or path.read_text() != source:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    return cases.Program(f"random/{seed}", path)


def tests(seeds: Iterable[int], java: Path, modes: Sequence[Sequence[str]], timeout: float) -> list[Test]:
    programs = [write_program(seed) for seed in seeds]
    return [case_test(program, java, flags, timeout=timeout) for flags in modes for program in programs]


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _statements(lines: Sequence[str], depth: int) -> Iterator[tuple[int, int]]:
    """The first line and the line after the last of each generated statement that is indented so far."""
    first, last = (lines.index(f"    // Generated code {word}.") for word in ("begins", "ends"))
    for start in range(first + 1, last):
        if _indentation(lines[start]) == depth > 4 and not lines[start].lstrip().startswith("}"):
            end = start + 1
            while lines[end - 1].endswith("{") or _indentation(lines[end - 1]) > depth or not lines[end - 1]:
                end += 1
            yield start, end


def _fails(name: str, lines: Sequence[str], java: Path, flags: Sequence[str], timeout: float) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        program = cases.Program(name, Path(scratch, name))
        program.path.write_text("\n".join(lines))
        try:
            case_test(program, java, flags, timeout=timeout).run()
        except (Failure, cases.CaseError) as error:
            return isinstance(error, Failure)
        finally:
            program.forget()
    return False


def reduce(seed: int, java: Path, flags: Sequence[str], timeout: float) -> str:
    """Deletes statements, the last first, for as long as the VM still differs from HotSpot."""
    path = write_program(seed).path
    lines = path.read_text().splitlines()
    if not _fails(path.name, lines, java, flags, timeout):
        raise cases.CaseError(f"seed {seed} does not fail with these flags")
    for depth in sorted({_indentation(line) for line in lines}):
        for start, end in reversed(list(_statements(lines, depth))):
            if _fails(path.name, lines[:start] + lines[end:], java, flags, timeout):
                del lines[start:end]
    return "\n".join(lines) + "\n"
