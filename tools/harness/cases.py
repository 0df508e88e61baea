"""Finds, builds and runs the programs, applications and benchmarks.

    for case in discover(["apps/"]):
        case.prepare()
        result = case.run(java, flags=["-Xmx1g"], size="long", timeout=600)
        correct = result.matches(case.expected("long", timeout=600))

A program is one file, tests/programs/<area>/<Name>.java, with optional header comments
`// flags:`, `// exit:`, `// javac:` and `// native:`. An app is a folder, tests/apps/<name>,
with an executable `run` and optional `prepare`, `verify`, `classpath` and `packages`. A client is such a
folder in tests/clients.
"""

from __future__ import annotations

import contextlib
import fcntl
import functools
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.process import CACHE, ROOT, Result, clean_environment, execute

BUILD_TIMEOUT = 1800.0
NO_SUCH_SIZE = 64


class CaseError(Exception):
    """The case cannot be built, or the reference gave no usable result."""


class NoSuchSize(CaseError):
    """The app does not offer the requested size."""


@functools.cache
def reference_jdk() -> Path:
    """The JDK whose HotSpot gives the expected results."""
    javac = shutil.which("javac")
    home = os.environ.get("JDK_HOME") or (javac and Path(javac).resolve().parents[1])
    if not home or not Path(home, "release").is_file():
        raise CaseError("no reference JDK: set JDK_HOME or put javac on PATH")
    link = Path(home, "jdk")  # A Cortado home links to the JDK that it was built on.
    return link.resolve() if link.is_symlink() else Path(home).absolute()


_javac_lock = threading.Lock()


@functools.cache
def _compile_server() -> subprocess.Popen[str]:
    """It ends with its input, that is, with this process."""
    command: list[str | Path] = [reference_jdk() / "bin/java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                                 Path(__file__).with_name("CompileServer.java")]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8",
                            env=clean_environment())


def javac(arguments: Sequence[str]) -> str:
    """Runs the reference JDK's javac, and returns its messages if it fails. All calls share one warm VM."""
    with _javac_lock:
        server = _compile_server()
        assert server.stdin and server.stdout
        print("-encoding", "UTF-8", *arguments, sep="\0", file=server.stdin, flush=True)
        answer = server.stdout.readline()
    return answer.removesuffix("\n").replace("\0", "\n") if answer else "the compile server ended\n"


def home_environment(java: Path) -> dict[str, str]:
    """What makes scripts choose this launcher's home. JDK names the reference, for its own tools."""
    return {"PATH": f"{java.parent}{os.pathsep}{os.environ['PATH']}", "JAVA_HOME": str(java.parents[1]),
            "JDK": str(reference_jdk())}


def entries(path: Path) -> list[str]:
    """The lines of an optional list file, without blanks and comments."""
    lines = path.read_text().splitlines() if path.is_file() else []
    return [entry for line in lines if (entry := line.partition("#")[0].strip())]


def _installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", package]
    return "installed" in subprocess.run(query, capture_output=True, text=True, check=False).stdout.split()


@dataclass(frozen=True)
class Case:
    name: str
    path: Path

    @property
    def packages(self) -> list[str]:
        """The Debian packages the case needs."""
        return []

    @property
    def declared_status(self) -> int:
        return 0

    @functools.cached_property
    def cache(self) -> Path:
        """The folder for this case's build and reference results, named after their inputs."""
        digest = hashlib.sha256()
        for file in [reference_jdk() / "release", *self._files()]:
            digest.update(file.name.encode() + hashlib.sha256(file.read_bytes()).digest())
        return CACHE / f"{self.path.stem}-{digest.hexdigest()[:20]}"

    @property
    def classes(self) -> Path:
        return self.cache / "classes"

    @property
    def data(self) -> Path:
        return self.cache / "data"

    def prepare(self) -> None:
        """Builds the case unless that is cached. Safe to call from several processes."""
        if missing := [package for package in self.packages if not _installed(package)]:
            raise CaseError(f"missing packages, run: apt-get install {' '.join(missing)}")
        with self._locked():
            if (self.cache / "prepared").exists():
                return
            for folder in (self.classes, self.data):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
            if (arguments := self.javac_arguments()) and (errors := javac(["-d", str(self.classes), *arguments])):
                raise CaseError(errors)
            self._build()
            (self.cache / "prepared").touch()

    def run(self, java: Path, flags: Sequence[str] = (), size: str = "short", timeout: float = 300) -> Result:
        """Runs the prepared case once in an empty scratch folder. A crash may not recur, so its report is kept."""
        with tempfile.TemporaryDirectory(prefix="suite-", ignore_cleanup_errors=True) as scratch:
            result = self._run(Path(java).absolute(), flags, size, timeout, Path(scratch))
            for report in Path(scratch).glob("hs_err_pid*.log"):
                shutil.copy(report, CACHE)
            return result

    def expected(self, size: str = "short", timeout: float = 300) -> Result:
        """The reference JDK's result for the prepared case. Only a good run is cached."""
        record = self.cache / f"{size}.stdout"
        with self._locked():
            if not record.exists():
                result = self.run(reference_jdk() / "bin/java", (), size, timeout)
                if isinstance(self, App) and size == "long" and result.status == NO_SUCH_SIZE:
                    raise NoSuchSize("no long size")
                if result.status != self.declared_status:
                    raise CaseError(f"reference run should exit {self.declared_status}: {result.describe()}")
                record.with_suffix(".new").write_bytes(result.stdout)
                record.with_suffix(".new").rename(record)
            return Result(self.declared_status, record.read_bytes())

    def forget(self) -> None:
        """Removes what is cached for the case."""
        shutil.rmtree(self.cache, ignore_errors=True)

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        self.cache.mkdir(parents=True, exist_ok=True)
        with open(self.cache / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _environment(self, java: Path, flags: Sequence[str]) -> dict[str, str]:
        return {"JAVA": str(java), "JAVA_FLAGS": " ".join(flags),
                "APP_CLASSES": str(self.classes), "APP_DATA": str(self.data)}

    def _build_step(self, *command: str | Path) -> None:
        result = execute(command, self.data, self._environment(reference_jdk() / "bin/java", ()), BUILD_TIMEOUT)
        if result.status != 0:
            raise CaseError(f"{Path(command[0]).name} failed: {result.describe()}")

    def javac_arguments(self) -> list[str]:
        """The options and source files that make the case's classes. Empty if it has none."""
        raise NotImplementedError

    def _files(self) -> list[Path]:
        raise NotImplementedError

    def _build(self) -> None:
        raise NotImplementedError

    def _run(self, java: Path, flags: Sequence[str], size: str, timeout: float, scratch: Path) -> Result:
        raise NotImplementedError


class Program(Case):
    def header(self, key: str) -> list[str]:
        """The words of every `// key: ...` comment that starts a line."""
        return shlex.split(" ".join(re.findall(rf"^// {key}:(.*)$", self.path.read_text("utf-8"), re.MULTILINE)))

    @property
    def declared_status(self) -> int:
        return int((self.header("exit") or ["0"])[0])

    def _native_sources(self) -> list[Path]:
        return [self.path.parent / name for name in self.header("native")]

    def _files(self) -> list[Path]:
        return [self.path, *self._native_sources()]

    def javac_arguments(self) -> list[str]:
        return [*self.header("javac"), str(self.path)]

    def _build(self) -> None:
        include = reference_jdk() / "include"
        for source in self._native_sources():
            self._build_step("cc", "-shared", "-fPIC", "-O2", "-pthread", f"-I{include}", f"-I{include}/linux",
                             "-o", f"lib{source.stem}.so", source)

    def _run(self, java: Path, flags: Sequence[str], size: str, timeout: float, scratch: Path) -> Result:
        library_path = [f"-Djava.library.path={self.data}"] if self._native_sources() else []
        command = [str(java), *flags, *self.header("flags"), *library_path, "-cp", str(self.classes), self.path.stem]
        return execute(command, scratch, self._environment(java, flags), timeout)


class App(Case):
    @property
    def packages(self) -> list[str]:
        return [package for entry in entries(self.path / "packages") for package in entry.split()]

    def _files(self) -> list[Path]:
        return sorted(file for file in self.path.rglob("*") if file.is_file() and "__pycache__" not in file.parts)

    def javac_arguments(self) -> list[str]:
        sources = sorted(map(str, self.path.glob("*.java")))
        return ["-cp", os.pathsep.join(entries(self.path / "classpath")), *sources] if sources else []

    def _build(self) -> None:
        if (self.path / "prepare").exists():
            self._build_step(self.path / "prepare")

    def _run(self, java: Path, flags: Sequence[str], size: str, timeout: float, scratch: Path) -> Result:
        """The time reported is that of `run` alone; `verify` adds its stdout and status."""
        env = self._environment(java, flags)
        result = execute([self.path / "run", size], scratch, env, timeout)
        if result.status != 0 or not (self.path / "verify").exists():
            return result
        verified = execute([self.path / "verify", size], scratch, env, timeout)
        return replace(result, status=verified.status, stdout=result.stdout + verified.stdout,
                       stderr=result.stderr + verified.stderr)


class Client(App):
    """An app that finds Java as users' scripts do, through JAVA_HOME and the path. Some scripts ignore both, so
    the dynamic linker reports which VMs were loaded, by any process, and a run with another one fails.
    A file named `stock` says that the reference JDK's own tools take part as well."""

    def _files(self) -> list[Path]:
        shared = sorted(file for file in ROOT.glob("tests/clients/shop/**/*") if file.is_file())
        return [*super()._files(), *shared]

    def _environment(self, java: Path, flags: Sequence[str]) -> dict[str, str]:
        options = {"JAVA_TOOL_OPTIONS": " ".join(flags)} if flags else {}
        return {**super()._environment(java, flags), **home_environment(java), **options, "HERE": str(self.path)}

    def _run(self, java: Path, flags: Sequence[str], size: str, timeout: float, scratch: Path) -> Result:
        with tempfile.TemporaryDirectory() as logs:
            tracing = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": f"{logs}/process", "HOME": str(scratch)}
            result = execute([self.path / "run", size], scratch, self._environment(java, flags) | tracing, timeout)
            loaded = {Path(os.fsdecode(path)).resolve() for log in Path(logs).iterdir()
                      for path in re.findall(rb"calling init: (.*/libjvm\.so)", log.read_bytes())}
        wanted = (java.resolve().parents[1] / "lib/server/libjvm.so").resolve()
        stock = {(reference_jdk() / "lib/server/libjvm.so").resolve()} if (self.path / "stock").exists() else set()
        if result.status == 0 and loaded != {wanted} | stock:
            raise CaseError(f"expected {wanted} to run, but these did: {sorted(map(str, loaded))}")
        return result


class Benchmark(Program):
    """A program compiled together with the benchmark harness."""

    HARNESS = ROOT / "bench/Harness.java"

    def javac_arguments(self) -> list[str]:
        return [*super().javac_arguments(), str(self.HARNESS)]

    def _files(self) -> list[Path]:
        return [*super()._files(), self.HARNESS]


def discover(patterns: Sequence[str] = ()) -> list[Case]:
    """The cases whose name contains one of the patterns (all, if there are none)."""
    root = ROOT / "tests"
    found: list[Case] = []
    found += [Program(f"programs/{f.parent.name}/{f.stem}", f) for f in sorted(root.glob("programs/*/*.java"))]
    found += [App(f"apps/{f.parent.name}", f.parent) for f in sorted(root.glob("apps/*/run"))]
    return _matching(found, patterns)


def clients(patterns: Sequence[str] = ()) -> list[Case]:
    found = sorted(ROOT.glob("tests/clients/*/run"))
    return _matching([Client(f"clients/{f.parent.name}", f.parent) for f in found], patterns)


def _matching(found: Sequence[Case], patterns: Sequence[str]) -> list[Case]:
    return [case for case in found if not patterns or any(pattern in case.name for pattern in patterns)]


def benchmarks() -> list[Program]:
    """Those under bench/startup are timed from outside, so they are plain programs."""
    return [(Program if f.parent.name == "startup" else Benchmark)(f"bench/{f.parent.name}/{f.stem}", f)
            for f in sorted(ROOT.glob("bench/*/*.java"))]
