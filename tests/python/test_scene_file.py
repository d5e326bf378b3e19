import json
from pathlib import Path

import numpy as np
import pytest
from samples import hills, picture, random_las_records, splat_arrays, write_las, write_ply, write_pyramid

import scanlight as sl

SCENE = """\
up: z
objects:
  - file: data/hills.ply
    colorize: rainbow-height
  - file: data/pyramid.obj
    up: y
    position: [10, 10, 1]
    rotation: [0, 0, 30]
    scale: 3
    label: 7
  - {file: data/cloud.ply, position: [4, 4, 3], scale: [2, 2, 1]}
sun: {azimuth: 100, elevation: 40}
camera: {size: [200, 120], eye: [10, -14, 14], target: [10, 10, 0]}
"""


@pytest.fixture
def scene_file():
    Path("world/data").mkdir(parents=True)
    write_ply("world/data/hills.ply", *hills(9000))
    write_pyramid("world/data/pyramid.obj")
    splats = sl.Scene()
    splats.add(sl.Splats(**splat_arrays(300)))
    splats.export("world/data/cloud.ply")
    Path("world/scene.yaml").write_text(SCENE)
    return Path("world/scene.yaml")


def test_a_scene_file_equals_the_same_scene_built_in_python(cli, scene_file, device):
    cli("render", scene_file, "-o", "a.png", "--stats", "s.json", "--device", device)
    assert all(json.loads(Path("s.json").read_text())["frames"][0]["drawn"].values())

    scene = sl.Scene(device=device, up="z", sun=(100, 40))
    scene.add(sl.load("world/data/hills.ply"), colorize="rainbow-height")
    scene.add(sl.load("world/data/pyramid.obj"), up="y", position=(10, 10, 1), rotation=(0, 0, 30), scale=3)
    scene.add(sl.load("world/data/cloud.ply"), position=(4, 4, 3), scale=(2, 2, 1))
    frame = scene.render(sl.Camera.pinhole(200, 120, fov=60), sl.look_at((10, -14, 14), (10, 10, 0)))
    assert np.array_equal(frame.color, picture("a.png"))
    assert np.array_equal(sl.Scene(scene_file, device=device).render().color, picture("a.png"))


def test_options_override_the_file(cli, scene_file):
    cli("render", scene_file, "-o", "a.png", "--size", "64x32", "--background", "1,0,0")
    assert picture("a.png").shape == (32, 64, 3)
    assert picture("a.png")[0, 0].tolist() == [255, 0, 0]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("---\n# A comment\n" + text + "...\n").encode(),
        lambda text: text.replace("data/", "data\\").encode(),
        lambda text: text.replace("[10, 10, 1]", "+1e1, 10.0, 1").replace("[200, 120]", "200x120").encode(),
    ],
)
def test_as_people_save_it(scene_file, save):
    clean = sl.Scene(scene_file).render().color
    scene_file.write_bytes(save(SCENE))
    assert np.array_equal(sl.Scene(scene_file).render().color, clean)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("position:", "positon:", 'line 7: there is no key "positon" here. Did you mean position?'),
        ("objects:", "object:", "Did you mean objects?"),
        ("azimuth", "azimut", "Did you mean azimuth?"),
        ("[10, 10, 1]", "[10,5, 10, 1]", "line 7: position"),
        ("scale: 3", "scale: 0", "scale of zero"),
        ("label: 7", "label: 7\n    label: 8", "line 11: label is given twice"),
        ("label: 7", "label:", "line 10: label has no value"),
        ("hills.ply", "hill.ply", "line 3: world/data/hill.ply: cannot be opened"),
        ("data/hills.ply", "scene.yaml", "is a scene, not an asset"),
        ("    scale: 3", "\tscale: 3", "line 9"),
    ],
)
def test_mistakes_are_named_with_their_line(cli, scene_file, old, new, expected):
    scene_file.write_text(SCENE.replace(old, new, 1))
    assert expected in cli.error("render", scene_file, "-o", "a.png")


def test_only_a_stated_axis_turns_an_object():
    pyramid = sl.Scene(write_pyramid("p.obj"))
    pyramid.export("p.glb")
    write_las("a.las", random_las_records(9))
    assert (sl.Scene("p.glb").up, sl.Scene("p.glb", "a.las").up, sl.Scene("p.glb", "a.las", up="-x").up) == (
        "y",
        "z",
        "-x",
    )

    def tip(path, **settings):
        scene = sl.Scene(up="z")
        scene.add(sl.load(path), **settings)
        scene.export("out.ply")
        return sl.info("out.ply").max, " ".join(scene.notes)

    for turned in (tip("p.glb"), tip("p.obj", up="y")):
        assert turned[0] == pytest.approx((1, 1, 2))
        assert "Turned its y axis" in turned[1]
    assert tip("p.obj")[0] == pytest.approx((1, 2, 1))
    assert "a guess never turns" in tip("p.obj")[1]
    assert "Turned" not in " ".join(sl.Scene("p.glb", "a.las", up="z").notes)
