"""Checks that includes point only to lower layers, as docs/architecture.md lays them out."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A folder of src/ may include those before it.
FOUNDATION = ["base", "math", "exec", "format", "sensor", "occlusion", "scene"]
RENDERING = [
    *FOUNDATION,
    "stream",
    "lod",
    "raster",
    "surface",
    "trace",
    "light",
    "splat",
    "bleed",
    "warp",
    "pipeline",
    "backend",
]
OFFLINE = ["io", "meshops", "cook"]


def allowed_folders(folder: str) -> list[str]:
    if folder in RENDERING:
        return RENDERING[: RENDERING.index(folder) + 1]
    if folder in OFFLINE:
        return [*FOUNDATION, folder, *(["meshops"] if folder == "cook" else [])]
    if folder == "server":
        return ["base", "math", "io", "api", "server"]
    return [*RENDERING, *OFFLINE, "api"] if folder == "api" else []


def violations(path: Path) -> Iterator[str]:
    parts = path.relative_to(ROOT).parts
    internal = {folder.name for folder in (ROOT / "src").iterdir()}
    allowed = allowed_folders(parts[1]) if parts[0] == "src" else []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not (match := re.match(r'#include ([<"])([^>"]+)', line)):
            continue
        bracket, name = match.groups()
        folder = name.partition("/")[0]
        problem = ""
        if folder in internal and folder not in allowed:
            problem = "is not in a lower layer"
        elif parts[0] == "include" and bracket == "<" and "." in name:
            problem = "is not in the standard library"
        elif name == "math/simd.h" and "vector" not in parts:
            problem = "belongs in a vector/ folder, which is compiled for each instruction set"
        if problem:
            yield f"{path.relative_to(ROOT)}:{number}: {name} {problem}"


def main() -> None:
    found = [
        violation
        for top in ("include", "src", "apps", "python")
        for path in sorted((ROOT / top).rglob("*"))
        if path.suffix in (".h", ".cpp", ".cu", ".cuh") and not path.stem.endswith("_test")
        for violation in violations(path)
    ]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
