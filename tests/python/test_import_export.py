import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from samples import (
    hills,
    picture,
    psnr,
    random_las_records,
    read_las,
    sorted_rows,
    splat_arrays,
    write_las,
    write_ply,
    write_pyramid,
)

import scanlight as sl

SMALL = ["--size", "160x90"]


def names():
    return sorted(path.name for path in Path().iterdir())


def test_las_returns_exactly_through_scan_and_laz(cli):
    records = random_las_records(30000)
    records[:3000] = records[0]
    records["xyz"][-2:] = [[-(2**31), 5, 2**31 - 1], [2**31 - 1, 0, 0]]
    cli("import", write_las("a.las", records, offset=(500000.5, 4600000.25, -3)), "-o", "a.scan")
    cli("export", "a.scan", "-o", "b.laz")
    cli("export", "b.laz", "-o", "c.las")
    scale, offset, rows = read_las("c.las")
    assert (scale, offset) == ((0.01, 0.01, 0.001), (500000.5, 4600000.25, -3))
    assert np.array_equal(rows, sorted_rows(records))


def test_a_folder_of_tiles_on_different_grids_stays_within_half_the_finest_step(cli):
    Path("tiles/more").mkdir(parents=True)
    Path("tiles/readme.txt").write_text("Flown in May.")
    coarse, fine = random_las_records(2000, 1), random_las_records(2000, 2)
    coarse["intensity"], fine["intensity"] = np.arange(2000), np.arange(2000, 4000)
    write_las("tiles/a.las", coarse, (0.01, 0.01, 0.01), (500000.00037, 4600000, 0))
    write_las("tiles/more/B.LAS", fine, (0.001, 0.001, 0.001), (500100, 4600000.0004, 0))
    assert "readme.txt" in cli("import", "tiles", "-o", "a.scan").stderr
    cli("export", "a.scan", "-o", "a.las")
    scale, offset, rows = read_las("a.las")
    expected = np.vstack(
        [coarse["xyz"] * 0.01 + (500000.00037, 4600000, 0), fine["xyz"] * 0.001 + (500100, 4600000.0004, 0)]
    )
    assert np.abs(rows[np.argsort(rows[:, 3]), :3] * scale + offset - expected).max() <= 0.0005


def test_one_asset_has_one_kind(cli):
    assert "one kind" in cli.error("import", write_ply("a.ply", *hills(9)), write_pyramid("b.obj"), "-o", "a.scan")
    assert "both" in cli.error("export", "a.ply", "b.obj", "-o", "c.glb")
    assert ".laz" in cli.error("export", "a.ply", "-o", "c.spz")
    assert "input" in cli.error("export", "a.ply", "-o", "./a.ply", status=2)


def make_asset(kind):
    if kind == "points":
        positions, colors = hills(8000, side=2)
        return sl.Points(positions - 1, colors)
    if kind == "splats":
        return sl.Splats(**splat_arrays(400))
    texture = np.random.default_rng(0).integers(0, 255, (4, 4, 3), np.uint8)
    corners = np.random.default_rng(1).uniform(-1, 1, (30, 3))
    return sl.Mesh(corners, np.arange(30).reshape(-1, 3), uvs=corners[:, :2], texture=texture, double_sided=False)


@pytest.mark.parametrize(
    ("kind", "extension", "least_db"),
    [
        ("points", "laz", 30),
        ("points", "ply", 30),
        ("points", "pcd", 30),
        ("points", "glb", 30),
        ("splats", "ply", 50),
        ("splats", "glb", 50),
        ("splats", "spz", 33),
        ("mesh", "glb", 40),
    ],
)
def test_export_applies_the_pose_and_turns_the_colours(kind, extension, least_db):
    scene = sl.Scene(up="z", points="points", point_size=3, pixel_error=0)
    scene.add(make_asset(kind), position=(3, 4, 5), rotation=(20, 30, 140), scale=(-1.5, 1.5, 1.5))
    view = scene.compose(size=(120, 90))
    scene.export(f"a.{extension}")
    again = sl.Scene(up="z", points="points", point_size=3, pixel_error=0)
    again.add(sl.load(f"a.{extension}"))
    assert psnr(again.render(*view).color, scene.render(*view).color) > least_db


@pytest.mark.parametrize(("kind", "extension"), [("points", "ply"), ("splats", "ply"), ("mesh", "glb")])
def test_an_asset_renders_as_its_source_does(cli, kind, extension):
    scene = sl.Scene()
    scene.add(make_asset(kind))
    scene.export(f"a.{extension}")
    cli("import", f"a.{extension}", "-o", "a.scan")
    assert cli.info("a.scan") == cli.info(f"a.{extension}")
    assert np.array_equal(sl.Scene("a.scan").render().color, sl.Scene(f"a.{extension}").render().color)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """More points than one chunk holds, and than 16M of memory."""
    return write_ply(tmp_path_factory.mktemp("large") / "large.ply", *hills(1_500_000, side=200))


def test_an_asset_has_the_same_bytes_whatever_the_threads_and_memory(cli, large):
    cli("import", large, "-o", "a.scan", "--threads", "1")
    cli("import", large, "-o", "b.scan", "--memory", "16M")
    assert Path("a.scan").read_bytes() == Path("b.scan").read_bytes()
    assert names() == ["a.scan", "b.scan"]


def test_an_input_too_large_for_memory_is_cached_once_and_streams_to_the_same_bits(large, device):
    def open_scene(**resources):
        steps = set()
        scene = sl.Scene(device=device, pixel_error=0, **resources)
        scene.add(sl.load(large, progress=lambda step, _: steps.add(step), **resources))
        return scene, steps

    roomy = open_scene()[0].render()
    assert not Path("cache").exists()
    assert open_scene(memory="16M")[1] == {"reading", "sorting", "building"}
    scene, steps = open_scene(memory="16M")
    assert (steps, len(list(Path("cache").iterdir()))) == (set(), 1)
    tight = scene.render()
    assert tight.stats["passes"] > roomy.stats["passes"]
    assert tight.stats["resident_bytes"] <= 16 << 20
    assert np.array_equal(tight.color, roomy.color)
    assert np.array_equal(tight.depth, roomy.depth)


def test_the_cache_follows_changes_and_keeps_to_its_size(cli, monkeypatch):
    def cached_after_render(seed):
        write_ply("a.ply", *hills(400_000, seed))
        cli("render", "a.ply", *SMALL, "--memory", "16M", "-o", f"{seed}.png")
        return set(Path("cache").glob("*.scan"))

    (first,) = cached_after_render(1)
    Path("cache/mine.txt").write_text("Not the cache's to remove.")
    monkeypatch.setenv("SCANLIGHT_CACHE_SIZE", str(first.stat().st_size * 3 // 2))
    (second,) = cached_after_render(2)
    assert second != first
    assert not np.array_equal(picture("1.png"), picture("2.png"))
    assert Path("cache/mine.txt").exists()


def test_objects_share_an_assets_pages():
    asset = sl.import_asset(write_ply("a.ply", *hills(50000)), "a.scan")
    scene = sl.Scene(pixel_error=0)
    scene.add(asset)
    alone = scene.render().stats
    scene.add(asset, position=(25, 0, 0))
    both = scene.render().stats
    assert (both["drawn"]["points"], both["pages_read"], both["resident_bytes"]) == (100000, 0, alone["resident_bytes"])


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_import_harms_no_asset(cli, large, stop, status):
    Path("a.scan").write_text("an earlier asset")
    process = subprocess.Popen([cli.path, "import", large, "-o", "a.scan", "--threads", "1"], stderr=subprocess.DEVNULL)

    def has_written():
        files = [
            link for link in Path(f"/proc/{process.pid}/fd").iterdir() if str(Path.cwd()) in os.path.realpath(link)
        ]
        return any(file.stat().st_size > 1000 for file in files)

    while not has_written():
        time.sleep(0.002)
    process.send_signal(stop)
    assert process.wait() == status
    assert Path("a.scan").read_text() == "an earlier asset"
    assert [name for name in names() if stop == signal.SIGINT or not name.startswith(".")] == ["a.scan"]


@pytest.mark.parametrize("memory", ["16M", "1G"])
def test_a_full_disk_harms_no_asset(cli, large, memory):
    Path("a.scan").write_text("an earlier asset")
    message = cli.error(
        "import",
        large,
        "-o",
        "a.scan",
        "--memory",
        memory,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    assert "cannot" in message
    assert (names(), Path("a.scan").read_text()) == (["a.scan"], "an earlier asset")


def test_progress_may_cancel(large):
    def cancel(step, _):
        if step == "building":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sl.import_asset(large, "a.scan", progress=cancel)
    assert names() == []


def test_a_flipped_byte_is_reported_as_damage(cli):
    cli("import", write_ply("a.ply", *hills(5000)), "-o", "a.scan")
    damaged = bytearray(Path("a.scan").read_bytes())
    damaged[1000] ^= 1
    Path("a.scan").write_bytes(damaged)
    assert "damaged" in cli.error("info", "a.scan")
    assert "damaged" in cli.error("render", "a.scan", "-o", "a.png")
