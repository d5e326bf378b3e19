"""Merged splats against full detail, and the background behind them."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import psnr

import scanlight as sl


@pytest.fixture(scope="module")
def ball():
    """A shell of 120,000 flat, half-transparent splats, with bands of colour."""
    rng = np.random.default_rng(3)
    normals = rng.normal(size=(120_000, 3))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    turns = np.column_stack([1 + normals[:, 2], -normals[:, 1], normals[:, 0], 0 * normals[:, 0]])
    scales = rng.uniform(0.004, 0.009, (len(normals), 1)) * (1, 1, 0.1)
    return sl.Splats(normals, scales, turns, rng.uniform(0.2, 0.8, len(normals)), 0.5 + 0.3 * np.sin(5 * normals))


def compare(scene, camera, pose):
    """Decibels over the covered pixels, and the share of the splats drawn."""
    full, merged = scene.render(camera, pose, pixel_error=0), scene.render(camera, pose)
    covered = np.isfinite(np.asarray(full.depth))
    decibels = psnr(np.asarray(full.color)[covered], np.asarray(merged.color)[covered])
    share = merged.stats["drawn"]["splats"] / full.stats["drawn"]["splats"]
    print(f"{camera.width} pixels: {decibels:.1f} dB with {share:.1%}")
    return decibels, share


def test_a_generated_ball_stays_close_to_full_detail(ball, device):
    scene = sl.Scene(device=device, background=(0, 0, 0))
    scene.add(ball)
    camera = sl.Camera.pinhole(320, 240, fov=60)
    assert compare(scene, camera, sl.look_at((0, 0, -2.5), (0, 0, 0), "-y"))[0] > 40
    decibels, share = compare(scene, camera, sl.look_at((0, 0, -16), (0, 0, 0), "-y"))
    assert decibels > 33
    assert share < 0.2


@pytest.mark.parametrize(("name", "far_width"), [("playbot/0_0/meta.json", 56), ("toy_house_v2.spz", 64)])
def test_captures_stay_close_to_full_detail(data, name, far_width):
    scene = sl.Scene(data / f"splats/{name}", background=(0, 0, 0))
    pose = sl.look_at((0.44, -1, 1.43), (0, -0.3, 0), "-y") if "playbot" in name else scene.compose(size=(9, 9))[1]
    assert compare(scene, sl.Camera.pinhole(540, 540, fov=70), pose)[0] > 40
    decibels, share = compare(scene, sl.Camera.pinhole(far_width, far_width, fov=70), pose)
    assert decibels > 33
    assert share < 0.2


@pytest.mark.parametrize("opacity", [0.05, 1])
def test_merging_keeps_opacity(opacity):
    """A sheet of white splats, whose picture is its coverage."""
    rng = np.random.default_rng(4)
    count = 100_000
    positions = rng.uniform(-1, 1, (count, 3)) * (1, 1, 0.01)
    scene = sl.Scene(background=(0, 0, 0))
    scene.add(
        sl.Splats(positions, np.full((count, 3), 0.004), np.ones((count, 4)), np.full(count, opacity), (1.0, 1.0, 1.0))
    )
    for distance in (3, 5, 8, 16):
        view = sl.Camera.pinhole(120, 120, fov=40), sl.look_at((0, 0, -distance), (0, 0, 0), "-y")
        full, merged = (np.asarray(scene.render(*view, pixel_error=error).color)[52:68, 52:68] for error in (0, 1))
        assert merged.mean() == pytest.approx(full.mean(), rel=0.07)


def test_levels_do_not_pop(ball):
    """From a fixed pose, a slow change of pixel error shows nothing but the changes of level."""
    scene = sl.Scene(background=(0, 0, 0))
    scene.add(ball)
    view = sl.Camera.pinhole(120, 120, fov=40), sl.look_at((0, 0, -5), (0, 0, 0), "-y")
    frames = [scene.render(*view, pixel_error=error) for error in np.geomspace(0.3, 1, 25)]
    steps = np.abs(np.diff([np.asarray(frame.color, int) for frame in frames], axis=0)).max(-1)
    assert frames[-1].stats["drawn"]["splats"] < frames[0].stats["drawn"]["splats"] / 3
    assert (steps > 8).mean((1, 2)).max() < 0.005


def test_a_splat_budget_raises_the_pixel_error(ball, device):
    scene = sl.Scene(device=device, splat_budget="20k")
    scene.add(ball)
    frame = scene.render(sl.Camera.pinhole(320, 240), sl.look_at((0, 0, -3), (0, 0, 0), "-y"))
    assert 8_000 < frame.stats["drawn"]["splats"] <= 20_000
    assert frame.stats["pixel_error"] > 1
    assert np.isfinite(np.asarray(frame.depth)[60:180, 100:220]).all()


@pytest.mark.parametrize("look", [{"splat_scale": 0.3}, {"splat_opacity": 0.1}, {"mip_splatting": True}])
def test_splats_with_a_changed_look_are_not_merged(ball, look):
    scene = sl.Scene(**look)
    scene.add(ball)
    assert compare(scene, sl.Camera.pinhole(40, 30), sl.look_at((0, 0, -3), (0, 0, 0), "-y"))[1] == 1


def test_levels_stream_from_a_file_and_export_leaves_them_out(ball, cli):
    scene = sl.Scene()
    scene.add(ball)
    scene.export("ball.ply")
    assert sl.info("ball.ply").count == 120_000
    cli("import", "ball.ply", "-o", "ball.scan")
    near, far = (
        sl.Scene("ball.scan").render(sl.Camera.pinhole(320, 240), sl.look_at((0, 0, -z), (0, 0, 0), "-y")).stats
        for z in (3, 60)
    )
    assert far["resident_bytes"] < near["resident_bytes"] / 5


@pytest.mark.parametrize("up", ["z", "-y"])
def test_an_environment_map_is_the_background(device, up):
    """Red grows eastwards from the south, and green downwards from the zenith."""
    east, down = np.meshgrid(np.arange(256), np.arange(128) * 2 + 1)
    Image.fromarray(np.dstack([east, down, 0 * east]).astype(np.uint8)).save("sky.png")
    scene = sl.Scene(device=device, up=up, environment="sky.png")
    directions = {"z": [(0, 1, 0), (1, 0, 0), (-1, 0, 1)], "-y": [(0, 0, -1), (-1, 0, 0), (1, -1, 0)]}[up]
    poses = np.stack([sl.look_at((0, 0, 0), direction, up) for direction in directions])
    colors = np.asarray(scene.render(sl.Camera.pinhole(9, 9), poses).color)[:, 4, 4, :2]
    assert colors == pytest.approx(np.array([(127.5, 128), (191.5, 128), (63.5, 64)]), abs=1)


def test_a_scene_file_names_its_environment_and_clip_box(ball, cli):
    scene = sl.Scene(background=(0.2, 0.6, 1))
    Path("set").mkdir()
    scene.render(sl.Camera.pinhole(8, 4), np.eye(4), color="linear").save("set/sky.exr")
    scene.add(ball)
    scene.export("set/ball.spz")
    text = "environment: sky.exr\nobjects:\n  - file: ball.spz\n    clip_box: {min: [0, -2, -2], max: [2, 2, 2]}\n"
    Path("set/scene.yaml").write_text(text)
    frame = sl.Scene("set/scene.yaml").render(sl.Camera.pinhole(40, 30), sl.look_at((0, 0, -4), (0, 0, 0), "-y"))
    assert (np.asarray(frame.color)[:, :17] == (51, 153, 255)).all()
    assert np.isfinite(np.asarray(frame.depth)[15, 24])
    for wrong in (text.replace("max:", "most:"), text.replace("[0,", "[3,"), text.replace("[0, ", "[")):
        Path("set/scene.yaml").write_text(wrong)
        assert "line 4" in cli.error("info", "set/scene.yaml")
    assert "none.png" in cli.error("render", "set/ball.spz", "--environment", "none.png", "-o", "a.png")
