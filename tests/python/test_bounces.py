"""Bounce light, its bake and its exports, as users reach them."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import hills, picture, psnr, write_ply

import scanlight as sl

VIEW = "--eye", "0.3,-2.5,1.2", "--target", "0,0,0.2", "--size", "64x48"
BOX = [
    *("--up", "z", "--eye", "0,-3.9,0", "--target", "0,0,0", "--fov", "38", "--size", "512x512", "--sun", "none"),
    *("--sky", "0", "--bounces", "8", "--supersample", "4", "--background", "0,0,0", "-o", "box.png"),
]


@pytest.fixture
def corner():
    """A white floor beside a red wall, in the sun."""
    Path("corner.mtl").write_text("newmtl white\nKd 0.8 0.8 0.8\nnewmtl red\nKd 0.8 0 0\n")
    Path("corner.obj").write_text(
        "mtllib corner.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nv -1 1 1\nv -1 -1 1\n"
        "usemtl white\nf 1 2 3 4\nusemtl red\nf 1 4 5 6\n"
    )
    Path("scene.yaml").write_text("up: z\nbounces: 2\nsurfel_size: 0.1\nsun: [90, 30]\nobjects: [corner.obj]\n")
    return "scene.yaml"


def render(cli, *words):
    notes = cli("render", *words, *VIEW, "-o", "view.png", "--stats", "stats.json").stderr
    return picture("view.png"), json.loads(Path("stats.json").read_text()).get("light", {}).get("was_baked"), notes


def floor_of(scene, **options):
    return scene.render(sl.Camera.orthographic(20, 20, 2), sl.look_at((0, 0, 3), (0, 0, 0)), color="linear", **options)


def test_a_wall_tints_the_floor_and_darkens_its_foot(corner, device):
    scene = sl.Scene(corner, device=device)
    frame = floor_of(scene, ambient_occlusion=True)
    color, openness = np.asarray(frame.color)[10], np.asarray(frame.ambient_occlusion)[10]
    redness = color[:, 0] / color[:, 1]
    assert redness[1] > 1.3 * redness[-1]
    assert np.ptp(np.asarray(floor_of(scene, bounces=0).color)[10, 1:], axis=0).max() < 0.01
    assert 0.5 < openness[0] < 0.62
    assert openness[-1] == pytest.approx(1, abs=1e-3)


def test_a_bake_gives_the_same_picture_until_the_scene_changes(cli, corner):
    fresh, was_baked, _ = render(cli, corner)
    assert not was_baked
    assert "scene.light" in cli("bake", corner, "--light").stdout
    baked, was_baked, _ = render(cli, corner, "--shadow-texel", "2")
    assert was_baked
    assert np.array_equal(baked, fresh)

    for option in ("--sun", "80,30"), ("--bounces", "1"), ("--sky", "0.5"), ("--max-solid-angle", "0.1"):
        _, was_baked, notes = render(cli, corner, *option)
        assert not was_baked
        assert "scene.light: Was baked for other" in notes
    Path("corner.mtl").write_text("newmtl white\nKd 0.8 0.8 0.8\nnewmtl red\nKd 0 0 0.8\n")
    assert not render(cli, corner)[1]


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:20], lambda b: b"", lambda b: b[:-1] + b"?"])
def test_a_damaged_bake_is_reported_and_not_used(cli, corner, damage):
    fresh = render(cli, corner)[0]
    cli("bake", corner, "--light")
    Path("scene.light").write_bytes(damage(Path("scene.light").read_bytes()))
    again, was_baked, notes = render(cli, corner)
    assert not was_baked
    assert "damaged" in notes
    assert np.array_equal(again, fresh)


def test_python_bakes_where_it_is_told(corner):
    scene = sl.Scene(corner)
    assert scene.light_file == Path("scene.light").resolve()
    steps = set()
    assert scene.bake_light("other.light", progress=lambda step, _: steps.add(step))["surfels"] > 500
    assert "gathering" in steps
    with pytest.raises(sl.Error, match="was not replaced"):
        scene.bake_light(corner)
    again = sl.Scene(corner)
    again.light_file = "other.light"
    assert again.compute_light()["was_baked"]
    with pytest.raises(sl.UsageError, match="give a name"):
        sl.Scene(bounces=1).bake_light()


@pytest.mark.parametrize("name", ["lit.glb", "lit.ply"])
def test_an_export_carries_the_light_in_its_vertices(cli, corner, name):
    cli("bake", corner, "-o", name, "--surfels", "surfels.ply")
    assert not Path("scene.light").exists()
    axis = ("--up", "z") if name.endswith("ply") else ()
    Path("lit.yaml").write_text(f"up: z\nlighting: unlit\nobjects: [{name}]\n")
    assert psnr(render(cli, "lit.yaml", *axis)[0], render(cli, corner)[0]) > 35
    surfels = cli.info("surfels.ply")
    assert surfels["count"] > 500
    assert surfels["min"] == pytest.approx([-1, -1, 0], abs=0.06)


def test_an_export_carries_the_light_in_its_points(cli):
    write_ply("hills.ply", *hills(8000, side=4))
    light = "--lighting", "full", "--bounces", "1", "--surfel-size", "0.1", "--sun", "90,20"
    cli("bake", "hills.ply", *light, "-o", "lit.laz")
    for name, words in ("a.png", ("hills.ply", *light)), ("b.png", ("lit.laz",)), ("c.png", ("hills.ply",)):
        cli("render", *words, "--size", "64x48", "-o", name)
    assert psnr(picture("a.png"), picture("b.png")) > max(30, psnr(picture("a.png"), picture("c.png")) + 5)


def test_a_panorama_lights_from_its_side(corner):
    east = np.zeros((8, 16, 3), np.uint8)
    east[:, 8:] = 0, 255, 0
    Image.fromarray(east).save("east.png")
    Image.fromarray(east[:, ::-1]).save("west.png")
    scene = sl.Scene(corner, sun="none", bounces=1, device="cpu")
    assert floor_of(scene, environment="east.png").color[10, 1] == pytest.approx([0, 0.4, 0], abs=0.02)
    assert floor_of(scene, environment="west.png").color[10, 1, 1] < 0.15


def test_ambient_occlusion_needs_no_bounces_and_takes_any_lens(cli):
    write_ply("hills.ply", *hills(3000))
    for lens in "pinhole", "fisheye":
        cli("render", "hills.ply", "--projection", lens, "--size", "48x32", "--ambient-occlusion", "open.npy")
        openness = np.load("open.npy")
        assert openness.shape == (32, 48)
        assert openness.max() == 1
        assert 0.8 < openness.mean() < 1


def test_wrong_bakes_say_what_to_do(cli, corner):
    write_ply("hills.ply", *hills(300))
    assert "nothing in the scene takes light" in cli.error("bake", "hills.ply", "--light", status=2)
    assert ".ply" in cli.error("bake", corner, "--surfels", "a.laz", status=2)
    assert "surfel_size" in cli.error("bake", corner, "--light", "--surfel-size", "1e-4", "--memory", "16M")
    assert "--bounces 3" in cli("bake", corner, "--light", "--bounces", "0").stderr


def test_the_box_matches_cycles(cli, data):
    reference = data / "../reference"
    cli("render", reference / "box.obj", *BOX)
    assert psnr(picture("box.png"), picture(reference / "box.png")[..., :3]) > 35


def test_the_box_as_points_matches_cycles(cli, data):
    reference, rng = data / "../reference", np.random.default_rng(0)
    srgb = {"white": (222, 222, 222), "red": (211, 63, 63), "green": (97, 179, 108)}
    vertices, positions, colors, material = [], [], [], ""
    for key, *words in map(str.split, (reference / "box.obj").read_text().splitlines()):
        material = words[0] if key == "usemtl" else material
        vertices += [np.array(words, float)] if key == "v" else []
        if key == "f" and material != "lamp":
            a, b, _, d = (vertices[int(word) - 1] for word in words)
            count = int(np.linalg.norm(np.cross(b - a, d - a)) * 20000)
            positions.append(a + rng.random((count, 2)) @ [b - a, d - a])
            colors += [srgb[material]] * count
    write_ply("walls.ply", np.vstack(positions), colors)
    Path("box.mtl").write_text((reference / "box.mtl").read_text())
    corners = "".join(f"v {x} {y} {z}\n" for x, y, z in vertices[-4:])
    Path("lamp.obj").write_text(f"mtllib box.mtl\nusemtl lamp\n{corners}f 1 2 3 4\n")
    cli("render", "walls.ply", "lamp.obj", "--lighting", "full", *BOX)
    assert psnr(picture("box.png"), picture(reference / "box.png")[..., :3]) > 30
