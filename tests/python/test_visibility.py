import json
from pathlib import Path

import numpy as np
import pytest
from samples import picture

import scanlight as sl

CAMERA = sl.Camera.pinhole(160, 120, fov=50)
SCENE = """\
up: z
objects:
  - {file: wall.obj, up: z}
  - {file: cube.obj, up: z, position: [0, 9, 0], label: 1}
  - {file: cube.obj, up: z, position: [0, 1.5, 0], scale: 0.1, label: 2}
camera: {size: [160, 120], fov: 40, eye: [0, 0, 0], target: [0, 1, 0]}
"""


def write_boxes(path, **boxes):
    lines = []
    for number, (name, (low, high)) in enumerate(boxes.items()):
        lines.append(f"o {name}")
        lines += [f"v {x} {y} {z}" for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
        for face in ("1243", "5786", "1562", "3487", "1375", "2684"):
            lines.append("f " + " ".join(str(8 * number + int(corner)) for corner in face))
    Path(path).write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture
def scene_file():
    write_boxes("wall.obj", wall=((-6, 3, -6), (6, 3.2, 6)))
    write_boxes("cube.obj", cube=((-1, -1, -1), (1, 1, 1)))
    Path("scene.yaml").write_text(SCENE)
    return Path("scene.yaml")


def culled(cli, *words):
    cli("render", *words, "-o", "view.png", "--stats", "stats.json")
    return json.loads(Path("stats.json").read_text())["frames"][0]["culled"]


def test_a_bake_is_found_used_and_ignored_once_the_scene_changes(cli, scene_file):
    culled(cli, scene_file, "--occlusion", "off")
    whole = picture("view.png")
    said = cli("bake", scene_file, "--visibility", "--view-region", "-1,-1,-1,1,1,1", "--cell-size", "0.7").stdout
    assert "scene.visible: 3 x 3 x 3 view cells" in said
    assert culled(cli, scene_file)["visible_set"]["objects"] == 1
    assert np.array_equal(picture("view.png"), whole)

    write_boxes("wall.obj", wall=((-6, 3, -6), (6, 3.2, -2)))
    assert "has changed since" in cli("render", scene_file, "-o", "view.png", "--labels", "labels.png").stderr
    assert (picture("labels.png") == 1).any()


def test_a_damaged_or_oversized_bake_is_refused(cli, scene_file):
    assert "limit" in cli.error("bake", scene_file, "--visibility", "--cell-size", "0.001", status=2)
    cli("bake", scene_file, "--visibility", "--cell-size", "5")
    Path("scene.visible").write_bytes(Path("scene.visible").read_bytes()[:-3])
    assert "Bake it again" in cli.error("render", scene_file, "-o", "view.png")
    cli("bake", scene_file, "--visibility", "--cell-size", "5")
    cli("render", scene_file, "-o", "view.png")


def test_a_moving_camera_reads_ahead(cli, scene_file):
    for name in ("wall", "cube"):
        cli("import", f"{name}.obj", "-o", f"{name}.scan")
    Path("behind.scan").write_bytes(Path("cube.scan").read_bytes())
    scene = sl.Scene(up="z")
    scene.add(sl.load("wall.scan"), up="z")
    scene.add(sl.load("cube.scan"), up="z", position=(0, 9, 0))
    scene.add(sl.load("behind.scan"), up="z", position=(0, -9, 0))
    scene.bake_visibility("walk.visible", view_region=(-1, -1, -1, 1, 1, 1), cell_size=0.5)
    scene.shadows = False
    first = scene.render(CAMERA, sl.look_at((0, 0, 0), (0, 1, 0))).stats["resident_bytes"]
    sizes = (scene.render(CAMERA, sl.look_at((0.1, 0, 0), (0, 1, 0))).stats["resident_bytes"] for _ in range(5000))
    if scene.device == "cpu":
        assert any(size > first for size in sizes)
        assert scene.render(CAMERA, sl.look_at((0.1, 0, 0), (0, -1, 0))).stats["pages_read"] == 0


def test_queries_name_objects_and_boxes(scene_file, device):
    scene = sl.Scene(scene_file, device=device)
    wall, _, near = scene.objects
    boxes = [[(0.5, 2, 0), (0.6, 2.1, 0.1)], [(0, 5, 0), (1, 6, 1)], [(0, -5, 0), (1, -4, 1)]]
    seen = scene.visible(CAMERA, sl.look_at((0, 0, 0), (0, 1, 0)), boxes)
    assert (seen.objects, seen.boxes.tolist()) == ([wall, near], [True, False, False])
    for region in ((0, 0, 0), [(-0.3, -0.3, -0.3), (0.3, 0.3, 0.3)]):
        seen = scene.visible_from(region, boxes)
        assert (seen.objects, seen.boxes.tolist()) == ([wall, near], [True, False, True])
    assert len(scene.visible_from([(-30, 0, 0), (30, 0, 0)]).objects) == 3
    with pytest.raises(sl.UsageError, match="min not beyond max"):
        scene.visible_from((0, 0, 0), [[(1, 1, 1), (0, 2, 2)]])


def test_the_picture_of_culling_tells_drawn_from_hidden_and_unframed(cli, scene_file):
    scene_file.write_text(
        SCENE.replace("camera:", "  - {file: cube.obj, position: [0, -9, 0]}\noccluders: auto\ncamera:")
    )
    culled(cli, scene_file, "--culled", "culled.png", "--culled-eye", "60,0,1", "--culled-target", "0,0,0")
    shown = picture("culled.png").astype(int)
    hidden, unframed = shown[60, 80 + 21], shown[60, 80 - 21]
    assert hidden[0] > 1.8 * hidden[2]
    assert unframed[0] < unframed[2] < 125
    assert "--cameras" in cli.error("render", scene_file, "-o", "a", "--culled", "b.png", "--cameras", "c", status=2)


@pytest.mark.parametrize("through", ["obj", "scan", "glb"])
def test_named_nodes_are_cells_and_portals(cli, through):
    write_boxes(
        "rooms.obj",
        floor=((-2, -2, -1.1), (2, 8, -1)),
        sl_cell_first=((-2, -2, -1), (2, 2, 1)),
        sl_cell_second=((-2, 2, -1), (2, 8, 1)),
        sl_portal_door=((-0.5, 2, -1), (0.5, 2, 1)),
    )
    if through != "obj":
        cli(*(["import"] if through == "scan" else ["lod", "--ratio", "1"]), "rooms.obj", "-o", f"rooms.{through}")
    scene = sl.Scene(up="z")
    assert scene.add(sl.load(f"rooms.{through}"), up="z", position=(100, 0, 0)).asset.info.count == 12
    scene.add(sl.load(write_boxes("cube.obj", cube=((99.9, 5, 0), (100.1, 6, 0.2)))), up="z")
    pose = sl.look_at((100, 0, 0), (100, 1, 0))
    assert scene.render(CAMERA, pose).stats["culled"]["portals"]["objects"] == 0
    scene.set_portal_open("door", False)
    assert scene.render(CAMERA, pose).stats["culled"]["portals"]["objects"] == 1


def test_cells_are_read_saved_and_checked(cli, scene_file):
    cells = "cells:\n  - {name: hall, min: [-3, -3, -3], max: [3, 3, 3]}\n"
    portals = "portals:\n  - {name: 'door: 1', min: [-1, 3, -1], max: [1, 3, 1], open: false}\n"
    scene_file.write_text(SCENE + cells + portals)
    scene = sl.Scene(scene_file)
    assert scene.portals[0]["open"] is False
    scene.save("again.yaml")
    assert (sl.Scene("again.yaml").cells, sl.Scene("again.yaml").portals) == (scene.cells, scene.portals)
    assert culled(cli, "again.yaml")["portals"]["objects"] == 1
    for text, problem in [
        (cells.replace("max", "maxx"), "Did you mean max"),
        (cells.replace("[3, 3, 3]", "[3, -3, 3]"), "has no size"),
        (portals.replace("[1, 3, 1]", "[1, 2, 1]"), "min beyond its max"),
        ("cells: hall\n", "must be a list"),
    ]:
        scene_file.write_text(SCENE + text)
        assert problem in cli.error("render", scene_file, "-o", "view.png")
