"""Runs clang-tidy on every C++ source, or on those named.

usage: tidy.py BUILD [SOURCE...]

A file is checked with one of its compile commands, and skipped if the same preprocessed text has passed before.
Kernels are headers, which the checked back end includes, so they are covered without parsing CUDA.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "scanlight-tidy"
# Flags that Clang does not know, and GCC's precompiled headers.
GCC_ONLY = re.compile(r"-fno-gnu-unique|-fpch-preprocess|-Winvalid-pch|-include \S*cmake_pch.hxx")


def flags_by_source(build: Path) -> dict[Path, tuple[str, list[str]]]:
    """Vector sources have a command for each instruction set; the first is the widest."""
    commands: dict[Path, tuple[str, list[str]]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        compiler, *words = shlex.split(GCC_ONLY.sub("", entry["command"]))
        generated = source.is_relative_to(ROOT / ".conda") or source.is_relative_to(build.resolve())
        if source.suffix == ".cpp" and source.is_relative_to(ROOT) and not generated:
            commands.setdefault(source, (compiler, words[: words.index("-o")]))
    return commands


def check(source: Path, compiler: str, flags: list[str]) -> bool:
    text = subprocess.run([compiler, *flags, "-E", "-C", source], check=True, stdout=subprocess.PIPE).stdout
    inputs = text + (ROOT / ".clang-tidy").read_bytes() + (ROOT / "environment.yml").read_bytes()
    stamp = PASSED / hashlib.sha256(inputs.replace(os.fsencode(ROOT), b"")).hexdigest()
    if stamp.exists():
        return True
    toolchain = Path(compiler).parent.parent
    extra = [
        f"--gcc-toolchain={toolchain}",
        *(f"--sysroot={path}" for path in toolchain.glob("*-conda-*/sysroot")),
        "-Wno-error",
    ]
    result = subprocess.run(
        ["clang-tidy", "--quiet", source, "--", *flags, *extra], check=False, capture_output=True, text=True
    )
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> None:
    commands = flags_by_source(Path(sys.argv[1]))
    sources = [Path(name).resolve() for name in sys.argv[2:]] or list(commands)
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda source: check(source, *commands[source]), sources))
    sys.exit(0 if all(passed) else f"clang-tidy: {passed.count(False)} of {len(passed)} files have findings")


if __name__ == "__main__":
    main()
