import json
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import hills, psnr, write_ply, write_pyramid

import scanlight as sl


def ball(columns=96, radius=1.0, centre=(0, 0, 0)):
    """Positions, triangles and texture coordinates."""
    rows = columns // 2
    u, v = (grid.ravel() for grid in np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)))
    across = np.sin(np.pi * v).round(12)
    unit = np.column_stack(
        [across * np.cos(2 * np.pi * (u % 1)), across * np.sin(2 * np.pi * (u % 1)), -np.cos(np.pi * v)]
    )
    first = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).ravel()
    above = first + columns + 1
    triangles = np.concatenate(
        [np.column_stack([first, first + 1, above + 1]), np.column_stack([first, above + 1, above])]
    )
    return unit * radius + centre, triangles, np.column_stack([u, v])


def write_obj(path, **objects):
    lines, first = [], 1
    for name, (positions, triangles, _) in objects.items():
        lines += [f"o {name}", *(f"v {x!r} {y!r} {z!r}" for x, y, z in positions.tolist())]
        lines += [f"f {a} {b} {c}" for a, b, c in triangles + first]
        first += len(positions)
    Path(path).write_text("\n".join(lines))
    return path


def read_obj(path):
    rows = [line.split() for line in Path(path).read_text().splitlines()]
    positions = np.array([row[1:4] for row in rows if row[0] == "v"], float)
    return positions, np.array([[int(word.split("/")[0]) - 1 for word in row[1:]] for row in rows if row[0] == "f"])


def gltf_of(path):
    raw = Path(path).read_bytes()
    return json.loads(raw[20 : 20 + struct.unpack_from("<I", raw, 12)[0]])


def spread_over(positions, triangles):
    weights = np.concatenate([np.eye(3), np.random.default_rng(0).dirichlet([1, 1, 1], 8)])
    return (weights @ positions[triangles]).reshape(-1, 3)


def textured_ball(**place):
    positions, triangles, uvs = ball(**place)
    checks = np.kron(np.indices((4, 8)).sum(0) % 2, np.ones((16, 16)))[..., None] * [0.6, 0.1, -0.5] + [0.2, 0.5, 0.7]
    return sl.Mesh(positions, triangles, normals=positions - place.get("centre", 0), uvs=uvs, texture=checks)


def picture_of(*assets, distance, size=160):
    scene = sl.Scene(device="cpu", pixel_error=0, up="z", background=(0, 0, 0), supersample=2)
    for asset in assets:
        scene.add(asset)
    return scene.render(
        sl.Camera.pinhole(size, size, fov=20), sl.look_at(np.array([2, -2, 1]) / 3 * distance, (0, 0, 0))
    ).color


def test_reduce_keeps_its_limit_in_survey_coordinates():
    centre = np.array([636120.25, 5849010.5, 128])
    positions, triangles, uvs = ball(centre=centre)
    level = sl.reduce(positions, triangles, uvs=uvs, max_deviation=0.01)
    off = abs(np.linalg.norm(spread_over(level.positions, level.triangles) - centre, axis=1) - 1)
    assert 0.007 < off.max() < level.deviation + 0.0011 < 0.0112  # The original is that far inside the sphere.
    assert len(level.triangles) < len(triangles) / 8
    assert level.uvs.shape == (len(level.positions), 2)
    assert level.normals is None


def test_a_ratio_or_a_count_is_reached_and_its_deviation_is_reported():
    positions, triangles, _ = ball(48)
    for goal, most in (({"ratio": 0.25}, 552), ({"triangles": 100}, 100)):
        level = sl.reduce(positions, triangles, **goal)
        assert most - 4 <= len(level.triangles) <= most
        off = abs(np.linalg.norm(spread_over(level.positions, level.triangles), axis=1) - 1).max()
        assert off - 0.005 < level.deviation < 2 * off


def test_the_arithmetic_of_switch_distances_counts_only_what_is_processed(cli):
    write_obj("cart.obj", cart=ball(32, 1.005), clip=ball(8, 50))
    view = ["--distance", 10, "--fov", 90, "--width", 1920, "--exclude", "clip", "--json"]
    report = json.loads(cli("lod", "cart.obj", "-o", "lod.glb", *view).stdout)
    level = report["levels"][1]
    assert report["diameter"] == pytest.approx(2.01)
    assert level["max_deviation"] == pytest.approx(0.0082, abs=5e-5)
    assert (level["switch_distance"], level["screen_size"], level["texture_size"]) == (pytest.approx(10), 245, 512)
    assert "MSFT_lod" not in str(gltf_of("lod.glb"))
    assert cli.info("lod.glb")["count"] == level["triangles"]


def test_a_chain_skips_what_saves_little_and_stops_below_a_thousand(cli):
    write_obj("two.obj", large=ball(), small=ball(radius=0.1, centre=(2, 0, 0)))
    result = cli("lod", "two.obj", "-o", "lod.glb", "--max-deviation", "0.003,0.0031,0.02,0.1", "--report", "r.json")
    assert "Skipped the level for max_deviation 0.0031" in result.stderr
    assert "stops before max_deviation 0.1" in result.stderr
    assert "small" in result.stdout
    levels = json.loads(Path("r.json").read_text())["levels"]
    assert [level["max_deviation"] for level in levels] == [None, 0.003, 0.02]
    large, small = levels[1]["parts"]
    assert large["triangles"] > 5 * small["triangles"]
    assert 0.002 < min(large["deviation"], small["deviation"]) <= levels[1]["deviation"] <= 0.003

    gltf = gltf_of("lod.glb")
    (root,) = (gltf["nodes"][i] for i in gltf["scenes"][0]["nodes"])
    coarser = [gltf["nodes"][i] for i in root["extensions"]["MSFT_lod"]["ids"]]
    assert [[gltf["nodes"][i]["name"] for i in node["children"]] for node in coarser] == [["large", "small"]] * 2
    assert np.all(np.diff(root["extras"]["MSFT_screencoverage"]) < 0)


def test_named_sets_get_files_of_their_own(cli):
    write_obj("ball.obj", ball=ball())
    sets = ["--set", "pc zones=2", "--set", "phone width=480"]
    cli("lod", "ball.obj", "-o", "out.obj", "--distance", 4, *sets)
    names = ["out.pc.lod0.obj", "out.pc.lod1.obj", "out.pc.lod2.obj", "out.phone.obj"]
    assert sorted(map(str, Path().glob("out*.obj"))) == names
    counts = [len(read_obj(name)[1]) for name in names]
    assert counts == sorted(counts, reverse=True)
    report = sl.lod("ball.obj", "py.glb", distance=4, separate=True, set={"pc": {"zones": 2}, "phone": {"width": 480}})
    assert [Path(level["file"]).name for level in report["levels"] if level["file"]][-2:] == [
        "py.pc.lod2.glb",
        "py.phone.glb",
    ]


def test_the_limit_holds_for_the_largest_place_of_a_mesh():
    asset, scene = sl.Mesh(*ball()[:2]), sl.Scene()
    scene.add(asset, position=(20, 0, 0))
    scene.add(asset, scale=-5)
    sl.lod(scene, "out.obj", max_deviation=0.05)
    points = spread_over(*read_obj("out.obj"))
    assert 0.03 < abs(np.linalg.norm(points[points[:, 0] < 10], axis=1) - 5).max() < 0.056


@pytest.mark.parametrize("name", ["out.glb", "out.obj"])
def test_a_level_looks_the_same_from_its_switch_distance(name):
    original = textured_ball()
    sl.lod(original, name, distance=8, fov=20, width=160)
    level = sl.load(name, up="z" if name.endswith("obj") else None)
    assert level.info.count < original.info.count / 6
    assert psnr(picture_of(level, distance=8), picture_of(original, distance=8)) > 29


def test_a_proxy_is_one_mesh_that_looks_the_same_and_has_no_inside():
    assets = [
        textured_ball(columns=48),
        sl.Mesh(*ball(24, 0.5)[:2]),
        sl.Mesh(*ball(48, 0.4, (0.8, 0.8, 0))[:2], emission=(2, 0, 0)),
    ]
    scene = sl.Scene()
    for asset in assets:
        scene.add(asset)
    steps = []
    proxy = sl.proxy(scene, "proxy.glb", screen_size=100, progress=lambda step, _: steps.append(step))
    assert (proxy.texture_size, set(steps)) == (256, {"remeshing", "reducing", "baking"})
    assert len(proxy.triangles) < 1500
    assert np.linalg.norm(proxy.positions, axis=1).min() > 0.95
    (material,) = gltf_of("proxy.glb")["materials"]
    assert {"normalTexture", "emissiveTexture"} < material.keys()
    assert psnr(picture_of(sl.load("proxy.glb"), distance=13), picture_of(*assets, distance=13)) > 29


def test_a_proxy_of_a_sparing_model_keeps_to_its_faces_and_shows_both_sides():
    leaves = np.random.default_rng(0).uniform(-0.6, 0.6, (40, 1, 3)) + np.random.default_rng(1).normal(
        0, 0.2, (40, 3, 3)
    )
    bush = sl.Mesh(leaves.reshape(-1, 3), np.arange(120).reshape(-1, 3))
    proxy = sl.proxy(bush, screen_size=48)
    assert len(proxy.triangles) <= 80
    assert psnr(picture_of(proxy.asset(), distance=20), picture_of(bush, distance=20)) > 29


def town():
    """Hills with a hole in them, a roofed shed, a wire and a stray clump."""
    positions, _ = hills(40000)
    x, y, _ = positions.T
    positions[:, 2] = 0.1 * x + np.where((abs(x - 5) < 2) & (abs(y - 5) < 2), 3, 0)
    wire = np.linspace([10, 2, 6], [18, 2, 6], 200)
    clump = np.random.default_rng(1).normal([15, 15, 9], 0.02, (30, 3))
    return np.concatenate([positions[np.hypot(x - 14, y - 10) > 2], wire, clump])


def heights_under(collider, side=20):
    """Of the first hit from above, at each quarter of a metre."""
    scene = sl.Scene(device="cpu", pixel_error=0)
    scene.add(collider.asset())
    camera, pose = scene.compose(
        projection="orthographic", view_width=side, size=(80, 80), eye=(10, 10, 50), target=(10, 10, 0)
    )
    return 50 - scene.render(camera, pose).depth[::-1].T


def test_a_collider_covers_the_data_and_invents_nothing():
    points = town()
    collider = sl.collider(sl.Points(points))
    samples = spread_over(collider.positions, collider.triangles)[::20]
    assert max(np.linalg.norm(points - sample, axis=1).min() for sample in samples) < 2.5 * collider.spacing
    assert len(collider.triangles) < 3000
    heights = heights_under(collider)
    assert abs(heights[2:-2, 52:-2] - 0.025 * np.arange(2.5, 78)[:, None]).max() < collider.spacing
    assert heights[20, 20] == pytest.approx(3.5, abs=0.2)
    assert np.isinf(heights[56, 40])
    assert collider.positions[:, 2].max() == pytest.approx(6, abs=0.3)


def test_ground_erosion_islands_and_spacing():
    asset = sl.Points(town())
    ground = sl.collider(asset, ground_only=True)
    assert abs(ground.positions[:, 2] - 0.1 * ground.positions[:, 0]).max() < 0.2
    assert np.isfinite(heights_under(ground)[2:-2, 52:-2]).all()
    eroded = sl.collider(asset, erosion=2, spacing=0.25)
    assert eroded.positions[:, 2].max() < 4
    assert eroded.positions[:, 0].min() > 0.2
    assert sl.collider(asset, min_island=0, spacing=0.5).positions[:, 2].max() > 8.5


def test_a_collider_of_splats_leaves_out_the_faint_ones():
    x, y = np.mgrid[:40, :40].reshape(2, -1) * 0.1
    positions = np.concatenate([np.column_stack([x, 0 * x + height, y]) for height in (0, -1)])
    ones = np.ones((len(positions), 1))
    splats = sl.Splats(
        positions, ones * [0.06, 0.002, 0.06], ones * [1, 0, 0, 0], np.repeat([0.9, 0.05], len(x)), ones * [1.0, 1, 1]
    )
    collider = sl.collider(splats, ground_only=True)
    assert abs(collider.positions[:, 1]).max() < 0.01
    assert np.ptp(collider.positions, axis=0)[[0, 2]] == pytest.approx([4.1, 4.1], abs=0.15)


def test_an_asset_holds_its_collider_and_a_scene_loads_it(cli):
    write_ply("hills.ply", *hills(8000))
    cli("import", "hills.ply", "-o", "hills.scan", "--collider", "--spacing", 0.7, "--ground-only")
    assert sorted(path.name for path in Path().iterdir()) == ["hills.ply", "hills.scan"]
    assert "collider" in cli.info("hills.scan")["attributes"]
    stored = json.loads(cli("collider", "hills.scan", "-o", "out.obj", "--json").stdout)
    assert stored == {"spacing": 0.7, "triangles": len(read_obj("out.obj")[1])}
    Path("scene.yaml").write_text("objects:\n  - hills.scan\n  - {file: hills.scan, as_collider: on}\n")
    assert [item.asset.info.count for item in sl.Scene("scene.yaml").objects] == [8000, stored["triangles"]]
    again = sl.import_asset("hills.ply", "again.scan", collider={"spacing": 0.7, "ground_only": True})
    assert np.array_equal(sl.collider(again).positions, read_obj("out.obj")[0])

    raw = bytearray(Path("hills.scan").read_bytes())
    raw[-200] ^= 1
    Path("hills.scan").write_bytes(raw)
    assert "the collider" in cli.error("info", "hills.scan")


def test_an_imported_mesh_streams_its_levels_and_exports_whole(cli):
    write_obj("ball.obj", ball=ball())
    cli("import", "ball.obj", "-o", "ball.scan")

    def drawn(*words):
        unculled = "--occlusion", "off", "--stats", "stats.json"
        cli("render", *words, "-o", "view.png", "--size", "256x256", "--eye", "0,0,20", *unculled)
        return json.loads(Path("stats.json").read_text())["frames"][0]["drawn"]["triangles"]

    assert drawn("ball.scan") == drawn("ball.obj") < 3000
    assert drawn("ball.scan", "--pixel-error", 0) == drawn("ball.obj", "--lod-limit", 0) == 9216
    cli("export", "ball.scan", "-o", "ball.glb")
    assert cli.info("ball.glb")["count"] == 9216


def test_the_command_line_and_python_draw_a_large_mesh_alike(cli):
    scene = sl.Scene()
    scene.add(sl.Mesh(*ball(240)[:2], levels_of_detail=False))
    scene.export("ball.ply")
    scene = sl.Scene("ball.ply", device="cpu")
    # Unless it is asked for a pixel error, the command builds no levels for so large a mesh.
    for words, pixel_error in [(["--pixel-error", "1"], 1), ([], 0)]:
        cli("render", "ball.ply", "-o", "cli.png", "--size", "64x64", "--device", "cpu", "--shadows", "off", *words)
        frame = scene.render(*scene.compose(size=(64, 64)), pixel_error=pixel_error, shadows=False)
        assert np.array_equal(frame.color, Image.open("cli.png").convert("RGB"))


def test_a_cancelled_run_leaves_no_file():
    def cancel(step, _):
        if step == "reducing":
            raise KeyboardInterrupt

    write_ply("hills.ply", *hills(3000))
    with pytest.raises(KeyboardInterrupt):
        sl.import_asset("hills.ply", "hills.scan", collider=True, progress=cancel)
    with pytest.raises(KeyboardInterrupt):
        sl.lod(sl.Mesh(*ball(24)[:2]), "out.glb", ratio=0.5, progress=cancel)
    assert [path.name for path in Path().iterdir()] == ["hills.ply"]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("lod a.obj -o b.glb", 2, "give one of max_deviation"),
        ("lod a.obj -o b.glb --ratio 0.5 --distance 3", 2, "give one of max_deviation"),
        ("lod a.obj -o b.glb --ratio 50", 2, "to 1"),
        ("lod a.obj -o b.glb --max-deviation 0.1,-1", 2, "max_deviation cannot be"),
        ("lod a.obj -o a.obj --ratio 0.5", 2, "is an input too"),
        ("lod a.obj -o b.stl --ratio 0.5", 2, ".glb or .obj"),
        ("lod a.obj -o b.glb --ratio 0.5 --set ../x", 2, "a name of letters"),
        ("lod a.ply -o b.glb --ratio 0.5", 1, "holds points"),
        ("proxy a.obj -o b.glb", 2, "screen_size or distance"),
        ("proxy a.obj -o b.glb --distance 0.1", 2, "Go beyond"),
        ("proxy a.ply -o b.glb --screen-size 20", 1, "holds points"),
        ("collider a.obj -o b.glb", 1, "no points or splats"),
        ("collider a.ply -o b.glb --min-island 1e6", 1, "no surface was found"),
        ("import a.ply -o b.scan --spacing 1", 2, "--collider"),
        ("render a.ply -o b.png --as-collider on", 1, "holds no collider"),
    ],
)
def test_wrong_calls_are_explained(cli, words, status, message):
    write_pyramid("a.obj")
    write_ply("a.ply", *hills(500))
    assert message in cli.error(*words.split(), status=status)
    assert not list(Path().glob("b.*"))
