"""The protocol models in tests/models, as tests.

A model's opening comment lists its variants after `holds with:` and `fails with:`. A variant is a set of macros
to define, joined by commas. Spin must find no fault in the first kind and must find one in the second.
"""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.process import ROOT, execute
from harness.runner import Failure, Test

FOLDER = ROOT / "tests/models"


def _check(model: Path, variant: str, holds: bool, timeout: float) -> None:
    macros = [f"-D{macro}" for macro in variant.split(",")]
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(FOLDER, scratch, dirs_exist_ok=True)
        for command in (["spin", *macros, "-a", model.name], ["cc", "-w", "-DSAFETY", "-o", "pan", "pan.c"],
                        ["./pan", "-n"]):
            result = execute(command, Path(scratch), {}, timeout)
            report = result.stdout.decode(errors="replace")
            if result.status != 0:
                raise Failure(f"{command[0]}: {result.describe()}\n{report}")
    found_fault = re.search("assertion violated|pan:1: invalid end state", report) is not None
    is_proof = "errors: 0" in report and not re.search("Search not completed|depth too small", report)
    if not (is_proof if holds else found_fault):
        raise Failure(f"expected {'no' if holds else 'a'} fault\n{report}")


def tests(timeout: float) -> Iterator[Test]:
    for model in sorted(FOLDER.glob("*.pml")):
        for verdict, variants in re.findall(r"(holds|fails) with: ([\w, ]+)", model.read_text()):
            for variant in variants.split():
                yield Test(f"models/{model.stem} {variant}",
                           partial(_check, model, variant, verdict == "holds", timeout))
