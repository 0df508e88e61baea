"""The programs in tests/heap, which look into Cortado's own heap and so cannot be compared with HotSpot.

Each `// run: FLAGS` comment is a test, which passes if the program exits with status 0. A program's native code may
include the VM's headers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from harness import cases
from harness.process import ROOT
from harness.runner import Failure, Test

SOURCE = ROOT / "src"


class HeapProgram(cases.Program):
    def _files(self) -> list[Path]:
        return [*super()._files(), SOURCE / "thread/thread.h", SOURCE / "gc/barrier_shape.h"]

    def _environment(self, java: Path, flags: Sequence[str]) -> dict[str, str]:
        return {**super()._environment(java, flags), "CPATH": str(SOURCE)}


def _succeed(program: HeapProgram, java: Path, flags: str, timeout: float) -> None:
    program.prepare()
    result = program.run(java, flags.split(), timeout=timeout)
    if result.status != 0:
        raise Failure(f"{result.describe()}\n{result.stdout.decode(errors='replace')}")


def programs() -> list[HeapProgram]:
    return [HeapProgram(f"heap/{path.stem}", path) for path in sorted(ROOT.glob("tests/heap/*.java"))]


def tests(java: Path, timeout: float) -> Iterator[Test]:
    for program in programs():
        for flags in re.findall(r"^// run: (.*)$", program.path.read_text("utf-8"), re.MULTILINE):
            yield Test(f"{program.name} {flags}", partial(_succeed, program, java, flags, timeout))
