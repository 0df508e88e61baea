"""Tests made of random programs, and the reduction of one that fails."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from generator import generate
from harness import cases
from harness.process import CACHE
from harness.runner import Failure, Test, case_test

MODES: list[list[str]] = [
    [],
    ["-Xint"],
    ["-XX:Interpreter=portable"],
    ["-Xbatch", "-XX:TieredStopAtLevel=1"],
    ["-Xbatch", "-XX:+StressDeoptimization"],
    ["-Xbatch", "-XX:StressGCInterval=2000", "-XX:+UseSerialGC"],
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
    cases.compile_classes(programs)
    return [case_test(program, java, flags, timeout=timeout) for flags in modes for program in programs]


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _statements(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The first line and the line after the last of each statement in the generated methods."""
    first, last = (lines.index(f"    // Generated code {word}.") for word in ("begins", "ends"))
    for start in range(first + 1, last):
        depth = _indentation(lines[start])
        if depth > 4 and not lines[start].lstrip().startswith("}"):
            end = start + 1
            while lines[end - 1].endswith("{") or _indentation(lines[end - 1]) > depth or not lines[end - 1]:
                end += 1
            yield start, end


class _Reducer:
    BATCH = 16  # Candidates compiled together.

    def __init__(self, program: cases.Program, java: Path, flags: Sequence[str], timeout: float) -> None:
        self.name, self.java, self.flags, self.timeout = program.path.name, java, flags, timeout
        self.lines = program.path.read_text().splitlines()

    def _fails(self, program: cases.Program) -> bool:
        if not program.classes.exists():
            return False
        try:
            case_test(program, self.java, self.flags, timeout=self.timeout).run()
        except Failure:
            return True
        except cases.CaseError:
            pass
        return False

    def _first_failing(self, candidates: Sequence[list[str]]) -> int | None:
        with tempfile.TemporaryDirectory() as scratch:
            programs = [cases.Program("candidate", Path(scratch, str(n), self.name)) for n in range(len(candidates))]
            for program, lines in zip(programs, candidates):
                program.path.parent.mkdir()
                program.path.write_text("\n".join(lines) + "\n")
            cases.compile_classes(programs)
            found = next((number for number, program in enumerate(programs) if self._fails(program)), None)
            for program in programs:
                program.forget()
            return found

    def run(self) -> str:
        """Deletes statements, the longest first, for as long as the program still fails."""
        needed: set[str] = set()
        while True:
            spans = sorted((span for span in _statements(self.lines) if self._text(span) not in needed),
                           key=lambda span: (span[0] - span[1], -span[0]))[:self.BATCH]
            if not spans:
                return "\n".join(self.lines) + "\n"
            found = self._first_failing([self.lines[:start] + self.lines[end:] for start, end in spans])
            needed.update(map(self._text, spans[:found]))
            if found is not None:
                del self.lines[spans[found][0]:spans[found][1]]

    def _text(self, span: tuple[int, int]) -> str:
        return "\n".join(self.lines[span[0]:span[1]])


def reduce(seed: int, java: Path, flags: Sequence[str], timeout: float) -> str:
    """A shorter source on which the VM still differs from HotSpot."""
    program = write_program(seed)
    try:
        case_test(program, java, flags, timeout=timeout).run()
    except Failure:
        return _Reducer(program, java, flags, timeout).run()
    raise cases.CaseError(f"seed {seed} passes with these flags")
