"""Runs rows of docs/benchmarks.md, each beside its peer, and prints a table."""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Row:
    """A CPU row must be `times` as fast as its peer in this run. A GPU row has a fixed target and peer, for an H100."""

    peer: str = ""
    times: float = 0
    target_ms: float = 0
    peer_ms: float = 0
    needs_data: bool = True


CPU_ROWS = {
    "points": Row("open3d", 10),
    "solid-10M": Row("open3d", 3),
    "triangles-1M": Row("vtk", 3, needs_data=False),
    "triangles-10M": Row("vtk", 3, needs_data=False),
    "splats": Row(target_ms=66),
    "import-las": Row("pdal", 7),
    "import-laz": Row("pdal", 3.3),
    "start": Row(target_ms=300),
    "lidar": Row("open3d", 2, needs_data=False),
    "simulate": Row(needs_data=False),
    "reduce": Row(target_ms=1000),
    "occlusion": Row(),
    "bleed": Row("Cycles", 10, peer_ms=17000),
}
GPU_ROWS = {
    "points-full": Row("atomic-min kernel", target_ms=1.3, peer_ms=2.6, needs_data=False),
    "points-1B": Row("atomic-min kernel", target_ms=0.9, peer_ms=5.3, needs_data=False),
    "triangles-1B": Row(target_ms=1.5, needs_data=False),
    "splats-1M": Row("gsplat HiGS", target_ms=0.24, peer_ms=0.48),
    "splats-6M": Row("gsplat HiGS", target_ms=0.79, peer_ms=1.58),
    "splats-6M-close": Row("gsplat HiGS", target_ms=0.65, peer_ms=1.30),
    "splats-6M-large": Row("gsplat HiGS", target_ms=1.27, peer_ms=2.55),
    "splats-batch": Row("gsplat", target_ms=41, peer_ms=82),
    "splats-house": Row(),
    "splats-room": Row(needs_data=False),
    "splats-100M": Row(),
    "lidar-10M": Row("OptiX", target_ms=0.18, peer_ms=0.36, needs_data=False),
    "simulate-gpu": Row(needs_data=False),
    "bleed-gpu": Row(target_ms=30),
    "occlusion-gpu": Row(),
}

# These take minutes and tens of gigabytes, so they run only when named.
LARGE_ROWS = {name: Row(needs_data=False) for name in ("solid-100M", "solid-1B", "import-1B", "reduce-10M")}
LARGE_ROWS["viewer"] = Row(target_ms=1000, needs_data=False)
LARGE_ROWS["bleed-10M"] = Row(needs_data=False)

REDUCED_MESHES = [
    *(f"meshes/{name}.glb" for name in ("house", "fzk_haus", "hotel_room", "apartment", "chess_board_draco")),
    "meshes/delft/delft.obj",
    "points/table_mug_stereo.pcd",
]


@dataclass(frozen=True)
class Usage:
    cpu_ms: float
    wall_ms: float
    peak_mb: float


def measure(command: Sequence[str | Path]) -> Usage:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Usage(1000 * (usage.ru_utime + usage.ru_stime), 1000 * (time.perf_counter() - start), usage.ru_maxrss / 1024)


def json_lines(command: Sequence[str | Path]) -> list[dict[str, Any]]:
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


@dataclass(frozen=True)
class Result:
    name: str
    ms: float
    peer_ms: float = 0
    remark: str = ""


@dataclass(frozen=True)
class Bench:
    build: Path
    peers: Path | None
    data: Path
    folder: Path

    def product(self, *arguments: str) -> list[dict[str, Any]]:
        return json_lines([self.build / "bin/scanlight-bench", "--data", self.data, "--keep", self.folder, *arguments])

    def input_file(self, name: str) -> Path:
        if not (self.folder / name).exists():
            self.product("inputs")
        return self.folder / name

    def frames(self, name: str, row: Row) -> Iterator[Result]:
        on_gpu = name in GPU_ROWS
        for line in self.product(
            name.replace("points-1B", "solid-1B"),
            "--quality",
            "--device",
            "cuda" if on_gpu else "cpu",
            "--rounds",
            "25" if on_gpu else "3",
        ):
            ms = line["wall_ms" if on_gpu else "cpu_ms"]
            remark = f"{line['drawn']:,} drawn" + (f", {line['psnr']:.1f} dB" if "psnr" in line else "")
            if line["variant"]:
                yield Result(f"  {line['variant']}", ms, remark=remark)
            elif row.times and self.peers:
                script = Path(__file__).with_name("peers.py")
                scene = "points" if row.peer == "open3d" else name  # Solid is held to the peer's plain points.
                if not (self.folder / f"{scene}.poses").exists():
                    self.product(scene, "--device", "cpu", "--rounds", "1")
                peer = json_lines([self.peers / "bin/python", script, row.peer, self.folder, scene, str(line["focal"])])
                yield Result(name, ms, peer[0]["cpu_ms"], remark)
            else:
                yield Result(name, ms, row.peer_ms, remark)

    def imports(self, name: str) -> Iterator[Result]:
        source, asset = self.input_file("20M." + name.removeprefix("import-")), self.folder / "20M.scan"
        usage = measure([self.build / "bin/scanlight", "import", source, "-o", asset, "--quiet"])
        peer_ms = (
            measure([self.peers / "bin/pdal", "translate", source, self.folder / "20M.copc.laz"]).cpu_ms
            if self.peers
            else 0
        )
        yield Result(
            name, usage.cpu_ms, peer_ms, f"{asset.stat().st_size / 20e6:.1f} bytes a point, {usage.peak_mb:.0f} MB"
        )

    def start(self) -> Iterator[Result]:
        command: list[str | Path] = [self.build / "bin/scanlight", "render", self.input_file("100k.laz"), "--quiet"]
        runs = [measure([*command, "-o", self.folder / "start.png", "--device", "cpu"]) for _ in range(7)]
        wall_ms = statistics.median(run.wall_ms for run in runs)
        yield Result("start", statistics.median(run.cpu_ms for run in runs), remark=f"{wall_ms:.0f} ms on the clock")

    def billion(self) -> Iterator[Result]:
        """Imports terrain at two sizes, then renders the larger with little memory and with plenty."""
        program = self.build / "bin/scanlight"
        with tempfile.TemporaryDirectory() as scratch:
            asset = Path(scratch) / "terrain.scan"
            for size, count in (("20M", 2e7), ("1B", 1e9)):
                self.product(f"terrain-{size}")
                source = self.folder / f"terrain-{size}.las"
                usage = measure([program, "import", source, "-o", asset, "--quiet"])
                source.unlink()
                each = f"{1e6 * usage.cpu_ms / count:.0f} ns ({1e6 * usage.wall_ms / count:.0f} on the clock)"
                remark = f"{each} and {asset.stat().st_size / count:.1f} bytes a point, {usage.peak_mb:.0f} MB"
                yield Result(f"  import-{size}", usage.cpu_ms, remark=remark)
            for device in ("cpu", "cuda") if has_gpu(self.build) else ("cpu",):
                pictures = set()
                for memory in ("256M", "64G"):
                    picture = self.folder / f"terrain-{device}-{memory}.png"
                    options = ["--device", device, "--memory", memory, "--pixel-error", "0", "--quiet"]
                    usage = measure([program, "render", asset, "-o", picture, *options])
                    pictures.add(picture.read_bytes())
                    remark = f"{usage.wall_ms:.0f} ms on the clock, {usage.peak_mb:.0f} MB"
                    yield Result(f"  {device} {memory}", usage.cpu_ms, remark=remark)
                if len(pictures) > 1:
                    raise RuntimeError(f"the memory limit changed the picture on {device}")

    def lidar(self, name: str, row: Row) -> Iterator[Result]:
        device, count, clock = ("cuda", "10000000", "wall_ms") if name in GPU_ROWS else ("cpu", "1000000", "cpu_ms")
        first, *others = json_lines(
            [self.build / "bin/scanlight-bench-lidar", device, count, self.folder, "mesh", "points", "splats"]
        )
        peer_ms = row.peer_ms
        if row.times and self.peers:
            script = Path(__file__).with_name("peers.py")
            peer_ms = json_lines([self.peers / "bin/python", script, "open3d-rays", self.folder, name, "0"])[0][
                "cpu_ms"
            ]
        yield Result(name, first[clock], peer_ms)
        for line in others:
            rays = 128 * 2048 * (64 if line["variant"].endswith("sweeps") else 1)
            yield Result(f"  {line['variant']}", line[clock], remark=f"{rays / line[clock] / 1e3:,.0f} M rays/s")

    def simulate(self, name: str) -> Iterator[Result]:
        """Whole commands, each for two seconds of a drive."""
        program, scene, stats = self.build / "bin/scanlight", self.folder / "drive.yaml", self.folder / "drive.json"
        subprocess.run([self.build / "bin/scanlight-bench-lidar", "cpu", "10000000", self.folder, "drive"], check=True)
        command: list[str | Path] = [
            program,
            "simulate",
            scene,
            "--trajectory",
            scene.with_suffix(".csv"),
            "--stats",
            stats,
        ]
        for label, output, *options in (
            (name, "a.mcap"),
            ("  zstd", "a.mcap", "--compression", "zstd"),
            ("  folder", "a"),
        ):
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                device = "cuda" if name in GPU_ROWS else "cpu"
                usage = measure([*command, "-o", Path(scratch) / output, *options, "--device", device, "--quiet"])
            report = json.loads(stats.read_text())
            steps = ", ".join(f"{step} {report[step + '_seconds']:.2f} s" for step in ("render", "encode", "write"))
            on_gpu, size = name in GPU_ROWS, f"{report['bytes'] / 1e6:.0f} MB"
            other = f"{usage.cpu_ms:.0f} ms of CPU" if on_gpu else f"{usage.wall_ms:.0f} ms on the clock"
            yield Result(label, usage.wall_ms if on_gpu else usage.cpu_ms, remark=f"{other}; {steps}; {size}")

    def reduce(self) -> Iterator[Result]:
        """Times are for 100,000 triangles."""
        lines = json_lines([self.build / "bin/scanlight-bench-reduce", self.data, *REDUCED_MESHES])
        times = [1e5 * line["cpu_ms"] / line["before"] for line in lines]
        share = statistics.geometric_mean(line["after"] / line["peer"] for line in lines)
        verdict = "met" if share <= 0.5 and all(line["found"] <= 1 for line in lines) else "MISSED"
        remark = f"{share:.2f} of the triangles of compliant meshoptimizer, target 0.5 {verdict}"
        yield Result("reduce", statistics.geometric_mean(times), remark=remark)
        for line, ms in zip(lines, times, strict=True):
            counts = f"{line['after']:,} against {line['peer']:,}; {line['found']:.3f} of the limit found"
            yield Result(f"  {line['variant']}", ms, remark=f"{line['mesh']}: {counts}")

    def reduce_growing(self) -> Iterator[Result]:
        for count in ("100000", "1000000", "10000000"):
            for line in json_lines([self.build / "bin/scanlight-bench-reduce", self.data, "--alone", count]):
                yield Result(f"  {line['mesh']}", line["cpu_ms"], remark=f"{line['peak_mb']} MB")

    def viewer(self) -> Iterator[Result]:
        """The first picture's time, and then each movement's time from input to picture."""
        asset, source = self.folder / "terrain-200M.scan", self.folder / "terrain-200M.las"
        if not asset.exists():
            self.product("terrain-200M")
            subprocess.run([self.build / "bin/scanlight", "import", source, "-o", asset, "--quiet"], check=True)
            source.unlink()
        with asset.open("rb") as file:  # So that it is read from the disk.
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        os.environ["SCANLIGHT_BUILD_DIR"] = str(self.build.resolve())
        script = Path(__file__).parent.parent / "viewer/bench/measure.js"
        for line in json_lines(["node", script, asset, "--device", "cpu"]):
            name, ms = line.pop("name"), line.pop("ms", None)
            label = "viewer" if ms else f"  {name}"
            ms = ms or line.pop("latency_ms", math.nan)
            yield Result(label, ms, remark=", ".join(f"{key} {value}" for key, value in line.items()))

    def occlusion(self, name: str) -> Iterator[Result]:
        program, device = self.build / "bin/scanlight-bench-occlusion", "cuda" if name in GPU_ROWS else "cpu"
        rows = [f"{site}-{kind}" for site in ("building", "city", "open") for kind in ("triangles", "points", "splats")]
        for line in json_lines([program, device, self.data, self.folder, *rows]):
            if "ten_times_ms" not in line:
                more = line["mean_ms"] / line["off_mean_ms"] - 1
                yield Result(f"  {line['row']}", line["mean_ms"], remark=f"{more:+.1%} for culling (target 5%)")
                continue
            remark = (
                f"{line['off_ms'] / line['ms']:.1f}x as fast (target 3x); {line['fewer']:.0f}x fewer drawn, "
                f"{line['fewer_cold']:.0f}x when cold (10x); {line['ten_times_ms'] / line['ms'] - 1:+.0%} "
                "for ten times the scene (20%)"
            )
            yield Result(f"  {line['row']}", line["ms"], remark=remark)

    def bleed(self, name: str, row: Row) -> Iterator[Result]:
        """Without Blender on the PATH, the peer's time is the recorded one."""
        program, reference = self.build / "bin/scanlight-bench-bleed", self.data.parent / "reference"
        on_gpu = name in GPU_ROWS or (name in LARGE_ROWS and has_gpu(self.build))
        words = [f"gather=1e{power}" for power in range(4, 8)] if name in LARGE_ROWS else [f"box={reference}"]
        for line in json_lines([program, "cuda" if on_gpu else "cpu", *words]):
            ms, remark, peer_ms = line["wall_ms" if on_gpu else "cpu_ms"], line["remark"], row.peer_ms
            if line["variant"] != "512x512":
                yield Result(f"  {line['variant']}", ms, remark=remark)
                continue
            if peer_ms and shutil.which("blender"):
                script = Path(__file__).with_name("cycles.py")
                peer = json_lines(["blender", "-b", "--factory-startup", "-P", script, "--", reference, self.folder])[0]
                peer_ms, remark = peer["cpu_ms"], f"{remark}; Cycles {peer['psnr']:.1f} dB at {peer['samples']} samples"
            yield Result(name, ms, peer_ms, remark)

    def run(self, name: str, row: Row) -> Iterator[Result]:
        if name.startswith("bleed"):
            return self.bleed(name, row)
        if name == "viewer":
            return self.viewer()
        if name.startswith("occlusion"):
            return self.occlusion(name)
        if name.startswith("reduce"):
            return self.reduce() if name == "reduce" else self.reduce_growing()
        if name == "start":
            return self.start()
        if name.startswith(("lidar", "simulate")):
            return self.lidar(name, row) if name.startswith("lidar") else self.simulate(name)
        if name == "import-1B":
            return self.billion()
        return self.imports(name) if name.startswith("import") else self.frames(name, row)


def describe(result: Result, row: Row) -> str:
    text = f"{result.name:<18}{result.ms:>10.4g} ms"
    if result.name.startswith(" "):
        return f"{text}  {result.remark}"
    if result.peer_ms:
        text += f"  {result.peer_ms / result.ms:5.1f}x {row.peer} ({result.peer_ms:.5g} ms)"
    if target_ms := row.target_ms or (row.times and result.peer_ms / row.times):
        text += f"  target {target_ms:.4g} ms {'met' if result.ms <= target_ms else 'MISSED'}"
    return f"{text}  {result.remark}"


def has_gpu(build: Path) -> bool:
    command: list[str | Path] = [build / "bin/scanlight-bench", "nothing", "--device", "cuda"]
    return subprocess.run(command, check=False, capture_output=True).returncode == 0


def main() -> None:
    rows = CPU_ROWS | GPU_ROWS | LARGE_ROWS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rows", nargs="*", choices=rows, metavar="ROW", help=f"of {', '.join(rows)}; default: the usual ones"
    )
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent)
    parser.add_argument("--peers", type=Path, help="the environment made from peers.yml")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave scenes and pictures")
    arguments = parser.parse_args()
    os.environ["PROJ_NETWORK"] = "OFF"  # PDAL would otherwise try to download grids.
    data = Path(os.environ.get("SCANLIGHT_TEST_DATA", "../shared")) / "data"
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.build, arguments.peers, data, arguments.keep or Path(scratch))
        bench.folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.rows or (CPU_ROWS | GPU_ROWS if has_gpu(arguments.build) else CPU_ROWS):
            if rows[name].needs_data and not data.is_dir():
                print(f"{name:<18} skipped: SCANLIGHT_TEST_DATA names no folder of real data")
                continue
            for result in bench.run(name, rows[name]):
                print(describe(result, rows[name]), flush=True)


if __name__ == "__main__":
    main()
