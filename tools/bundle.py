"""Packs the command line, the Python module, the tests and the benchmarks, with every library that they need beyond
the C library, into one archive for a bare Linux machine.

usage: bundle.py BUILD ENVIRONMENT [ARCHIVE]
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ["bin/scanlight", "bin/scanlight-bench", "bin/scanlight-demo", "bin/tests/render_test"]
PROGRAMS += ["bin/scanlight-bench-lidar", "bin/scanlight-bench-occlusion", "bin/tests/sensors_test"]
PROGRAMS += ["bin/scanlight-bench-bleed", "bin/tests/bounce_test", "bin/tests/bounce_accuracy_test"]


def libraries_of(binary: Path, homes: list[Path]) -> dict[str, Path]:
    """By the name under which each is asked for."""
    listing = subprocess.run(["ldd", binary], check=True, stdout=subprocess.PIPE, text=True).stdout
    found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (/.*) \(0x", listing)}
    return {name: path for name, path in found.items() if any(path.is_relative_to(home) for home in homes)}


def private_name(library: str) -> str:
    """A process loads one library of each name, and Python may already have loaded an older one, such as libssl."""
    return f"scanlight-{library}"


def add_binary(source: Path, target: Path, library_folder: Path, libraries: Iterable[str]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["strip", "--strip-unneeded", "-o", target, source], check=True)
    relative = library_folder.relative_to(target.parent, walk_up=True)
    edits = [
        ["--force-rpath", "--set-rpath", f"$ORIGIN/{relative}"],
        [word for name in libraries for word in ("--replace-needed", name, private_name(name))],
    ]
    if target.parent == library_folder:
        edits.append(["--set-soname", target.name])
    for edit in edits:
        subprocess.run(["patchelf", *edit, target], check=True)


def fill(folder: Path, build: Path, environment: Path) -> None:
    shutil.copytree(
        ROOT / "python/scanlight", folder / "python/scanlight", ignore=shutil.ignore_patterns("__pycache__")
    )
    shutil.copytree(ROOT / "tests/python", folder / "tests/python", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "bench").mkdir()
    shutil.copy(ROOT / "bench/compare.py", folder / "bench")
    shutil.copy(ROOT / "LICENSE", folder)
    (folder / "share/proj").mkdir(parents=True)
    shutil.copy(environment / "share/proj/proj.db", folder / "share/proj")

    binaries = [*(build / name for name in PROGRAMS), *build.glob("python/scanlight/*.so")]
    libraries = {name: path for binary in binaries for name, path in libraries_of(binary, [build, environment]).items()}
    for binary in binaries:
        add_binary(binary, folder / binary.relative_to(build), folder / "lib", libraries)
    for name, path in libraries.items():
        add_binary(path, folder / "lib" / private_name(name), folder / "lib", libraries)


def main() -> None:
    build, environment = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
    archive = Path(sys.argv[3]) if len(sys.argv) > 3 else ROOT / "dist/scanlight.tar.xz"
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        fill(Path(scratch) / "scanlight", build, environment)
        subprocess.run(["tar", "-C", scratch, "-I", "xz -2 -T0", "-cf", archive.resolve(), "scanlight"], check=True)
    print(f"{archive}: {archive.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
