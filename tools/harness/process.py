"""Runs commands with a time limit, and measures them."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "cortado-tests"
AMBIENT_OPTIONS = {"CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}

_running: set[int] = set()


@dataclass(frozen=True)
class Result:
    status: int | None  # None after a time-out, negative after a fatal signal
    stdout: bytes
    stderr: bytes = b""
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_kib: float = 0.0

    def matches(self, other: Result) -> bool:
        return (self.status, self.stdout) == (other.status, other.stdout)

    def describe(self) -> str:
        """How the run ended and the tail of its stderr, on one line. A crash's report is kept whole, on its own lines,
        since a rare crash may not come again."""
        ending = "timed out" if self.status is None else f"exit status {self.status}"
        text = self.stderr.decode(errors="replace")
        if "Cortado has crashed" in text:
            return f"{ending}, stderr:\n{text[-20_000:]}"
        tail = " | ".join(line.strip() for line in text.splitlines()[-5:])
        return f"{ending}, stderr: {tail[-600:]}" if tail else ending


def kill_group(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def kill_running() -> None:
    """Ends every command that execute() is waiting for, in any thread."""
    for pid in list(_running):
        kill_group(pid)


@functools.cache
def _stopwatch() -> Path:
    source = Path(__file__).with_name("stopwatch.c")
    program = CACHE / f"stopwatch-{hashlib.sha256(source.read_bytes()).hexdigest()[:20]}"
    if not program.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            subprocess.run(["cc", "-O2", "-o", Path(folder, "new"), source], check=True)
            Path(folder, "new").rename(program)
    return program


def clean_environment() -> dict[str, str]:
    """The caller's, without what would change a Java program's output."""
    inherited = {name: value for name, value in os.environ.items() if name not in AMBIENT_OPTIONS}
    return {**inherited, "LC_ALL": "C.UTF-8", "TZ": "UTC"}


def execute(command: Sequence[str | Path], cwd: Path, env: Mapping[str, str], timeout: float) -> Result:
    """Runs a command in its own process group, and leaves nothing of that group behind."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err, tempfile.NamedTemporaryFile() as report:
        process = subprocess.Popen(
            [_stopwatch(), report.name, *command], cwd=cwd, env={**clean_environment(), **env},
            stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True)
        _running.add(process.pid)
        try:
            status: int | None = process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            kill_group(process.pid)
            process.wait()
            _running.discard(process.pid)
        out.seek(0)
        err.seek(0)
        return Result(status, out.read(), err.read(), *map(float, report.read().split()))


def vm_name(java: Path) -> str:
    """The last line of -version. A JDK-shaped folder can start HotSpot by mistake, so always show it."""
    result = execute([java, "-version"], Path.cwd(), {}, 60)
    return (result.stderr.decode(errors="replace").splitlines() or [result.describe()])[-1]
