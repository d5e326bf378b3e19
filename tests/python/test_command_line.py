import json
import re
from pathlib import Path

import numpy as np
import pytest
from samples import hills, picture, psnr, random_las_records, write_las, write_ply, write_pyramid

SMALL = ["--size", "160x90"]
EXTENSIONS = "las laz e57 pcd ply pts ptx xyz bin sog spz splat ksplat glb gltf obj stl fbx scan yaml".split()  # noqa: SIM905


@pytest.fixture
def cloud():
    return write_ply("h\u00fcgel land.PLY", *hills(20000))


def test_info_gives_true_bounds_that_round_trip(cli):
    positions, colors = hills(500)
    positions += [500000.123, 4649776.456, 0]
    positions[7] = np.nan
    info = cli.info(write_ply("a.ply", positions, colors))
    assert (info["kind"], info["count"], info["up"]) == ("points", 499, "z")
    assert info["min"] == np.nanmin(positions, 0).tolist()
    assert info["max"] == np.nanmax(positions, 0).tolist()
    assert any("Dropped 1 " in note for note in info["notes"])


def test_every_picture_format_holds_the_same_picture(cli, cloud):
    for color, depth in [("a.png", "d.png"), ("a.jpg", "d.exr"), ("a.npy", "d.npy"), ("a.exr", "d.npy")]:
        cli("render", cloud, *SMALL, "-o", color, "--depth", depth)
    linear, depth = np.load("a.npy"), np.load("d.npy")
    assert linear.dtype == depth.dtype == np.float32
    encoded = np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055) * 255
    assert np.abs(encoded - picture("a.png")).max() < 0.51
    assert psnr(picture("a.jpg"), picture("a.png")) > 30
    assert np.array_equal(picture("d.png"), np.where(np.isinf(depth), 0, np.rint(depth.astype(float) * 1000)))
    assert Path("a.exr").read_bytes()[:4] == Path("d.exr").read_bytes()[:4] == b"\x76\x2f\x31\x01"


def test_negative_values_need_no_equals_sign(cli, cloud):
    cli(
        "render",
        cloud,
        *SMALL,
        "--up",
        "-z",
        "--eye",
        "-10,10,-9",
        "--target",
        "10,10,0",
        "-o",
        "a.png",
        "--stats",
        "s.json",
    )
    (frame,) = json.loads(Path("s.json").read_text())["frames"]
    assert [row[3] for row in frame["pose"]] == [-10, 10, -9, 1]
    assert frame["pose"][2][1] > 0  # Down in the picture is +z.
    assert frame["ms"] > 0
    assert frame["drawn"]["points"] > 0
    assert frame["drawn"]["splats"] == frame["drawn"]["triangles"] == 0


@pytest.mark.parametrize("projection", ["pinhole", "orthographic"])
@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_framing_fills_the_picture_and_ignores_outliers(cli, projection, scale):
    positions, colors = hills(20000)
    positions[:3] = [[5e5, 0, 0], [0, 0, -4e3], [900, 900, 900]]
    cli("render", write_ply("a.ply", positions * scale, colors), *SMALL, "--projection", projection, "--depth", "d.npy")
    rows, columns = np.nonzero(np.isfinite(np.load("d.npy")))
    assert 0 < rows.min() < rows.max() < 89
    assert 0 < columns.min() < columns.max() < 159
    assert max(np.ptp(rows) / 90, np.ptp(columns) / 160) > 0.85


@pytest.mark.parametrize("positions", [np.ones((1, 3)), np.ones((5000, 3)), np.outer(np.arange(5000), [1, 2, 0])])
def test_degenerate_clouds_are_framed(cli, positions):
    cli("render", write_ply("a.ply", positions, 200), *SMALL, "--depth", "d.npy")
    assert np.isfinite(np.load("d.npy")).any()


@pytest.mark.parametrize(("up", "wider_below"), [([], True), (["--up", "-y"], False)])
def test_an_obj_stands_on_its_y_axis(cli, up, wider_below):
    cli("render", write_pyramid("p.obj"), *SMALL, *up, "--depth", "d.npy")
    hit = np.isfinite(np.load("d.npy"))
    assert (hit[45:].sum() > hit[:45].sum()) == wider_below


def test_exclude_and_units(cli):
    assert cli.info(write_pyramid("p.obj"), "--units", "mm")["max"] == [0.001, 0.002, 0.001]
    without = cli.info("p.obj", "--exclude", "tip", "--exclude", "lamp")
    assert (without["count"], without["max"][1]) == (2, 0)
    assert any("lamp" in note for note in without["notes"])


def test_the_sun_is_a_compass_bearing(cli):
    Path("w.obj").write_text("v 0 -1 -1\nv 0 1 -1\nv 0 0 1\nf 1 2 3\n")

    def east_face(*light):
        cli(
            "render",
            "w.obj",
            "--up",
            "z",
            "--eye",
            "3,0,0",
            "--target",
            "0,0,0",
            "--size",
            "9x9",
            "--sky",
            "0",
            *light,
            "-o",
            "a.npy",
        )
        return np.load("a.npy")[4, 4, 0]

    assert east_face("--sun", "270,10") == east_face("--sun", "none") == 0
    assert east_face("--sun", "30,0") == pytest.approx(east_face("--sun", "90,0") / 2, rel=1e-3)
    assert east_face("--sun", "90,0") > 0.5


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_missing_empty_and_garbled_files_are_named(cli, extension):
    Path(f"empty.{extension}").touch()
    Path(f"garbled.{extension}").write_bytes(b"\x01\x02 not ] data \xff" * 7)
    for name in ("missing", "empty", "garbled"):
        assert f"{name}.{extension}" in cli.error("render", f"{name}.{extension}", "-o", "a.png")
    assert "empty" in cli.error("info", f"empty.{extension}").removeprefix("scanlight: empty.")
    assert not Path("a.png").exists()


def test_an_unknown_format_lists_the_known_ones(cli):
    Path("a.docx").write_text("hello")
    assert re.search("a.docx.*unknown format.*LAZ", cli.error("info", "a.docx"))


def test_a_truncated_las_names_what_was_promised_and_found(cli):
    whole = Path(write_las("a.las", random_las_records(1000))).read_bytes()
    Path("a.las").write_bytes(whole[: 227 + 26 * 400 + 5])
    for command in (["render", "-o", "a.png"], ["import", "-o", "a.scan"], ["export", "-o", "a.ply"]):
        assert re.search("1,?000.* 400", cli.error(*command, "a.las"))
    assert [path.name for path in Path().iterdir()] == ["a.las"]


def test_a_file_with_no_points_is_said_to_be_empty(cli):
    write_las("a.las", random_las_records(0))
    info = cli.info("a.las")
    assert info["count"] == 0
    assert any("empty" in note for note in info["notes"])
    assert "is empty" in cli.error("render", "a.las", "-o", "a.png")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["rendr"], "Did you mean render?"),
        (["render", "x.ply"], "-o"),
        (["render", "x.ply", "-o", "a.bmp"], ".png"),
        (["render", "x.ply", "--depth", "d.jpg"], "cannot hold depth"),
        (["render", "x.ply", "-o", "a.png", "--pixel-eror", "1"], "Did you mean --pixel-error?"),
        (["render", "x.ply", "-o", "a.png", "--fov", "200"], "fov"),
        (["render", "x.ply", "-o", "a.png", "--eye", "1,2"], "X,Y,Z"),
        (["render", "x.ply", "-o", "a.png", "--eye", "1,2,nan"], "X,Y,Z"),
        (["render", "x.ply", "-o", "a.png", "--background", "255,0,0"], "from 0 to 1"),
        (["render", "x.ply", "-o", "a.png", "--memory", "512"], "512M"),
        (["import", "x.ply", "-o", "a.laz"], ".scan"),
        (["export", "x.ply", "-o", "a.png"], ".laz"),
    ],
)
def test_wrong_usage_exits_with_2(cli, words, expected):
    assert expected in cli.error(*words, status=2)


def test_asking_for_a_gpu_that_is_not_there_is_an_error(cli, cloud):
    assert "cuda" in cli.error("render", cloud, "-o", "a.png", "--device", "cuda", env={"CUDA_VISIBLE_DEVICES": ""})
    cli("render", cloud, *SMALL, "-o", "a.png", env={"CUDA_VISIBLE_DEVICES": ""})


def test_names_cannot_steer_the_terminal(cli):
    assert "\x1b" not in cli.error("info", "a\x1b[2J\n.ply")
