import json
from pathlib import Path

import numpy as np
import pytest
from samples import hills, picture, psnr, random_las_records, splat_arrays, write_las, write_ply, write_pyramid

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
        lambda text: text.replace("\n", "\r").encode(),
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


def test_a_saved_scene_opens_as_the_same_scene(tmp_path, monkeypatch):
    Path("data").mkdir()
    Path("elsewhere").mkdir()
    write_ply("data/null: #1, é.ply", *hills(2000))
    write_pyramid("data/roof.obj")
    Path("data/car.csv").write_text("time,x,y,z,roll,pitch,yaw\n0,5,5,2,0,0,9\n1,6,5,2,0,0,9\n")
    scene = sl.Scene(sun=None, fog=300, clip_box=(0, 0, -9, 15, 15, 9), time="2026-06-21T14:30+02:00", location=(52, 4))
    scene.add(sl.load("data/null: #1, é.ply", units="ft", up="z"), scale=3, visible_to="camera,lidar", label=3)
    roof = sl.load("data/roof.obj", exclude=["base"])
    scene.add(roof, rotation=(90, 0, 0), trajectory="data/car.csv", visible_to=None)
    for rotation, scale in [((20, -35, 160), (1, -2, 3)), ((10, 90, 30), 2)]:
        placed = scene.add(roof, position=(9, 8, 1), rotation=rotation, scale=scale)
        scene.add(roof, pose=placed.pose)
        scene.remove(placed)
    scene.lights = [{"position": (9, 9, 9), "color": (1, 0.5, 0)}]
    camera = sl.Camera.fisheye(64, 48, fov=150)
    scene.sensors = [{"name": "eye", "camera": camera}, {"name": "top", "lidar": sl.Lidar.load("vlp16", dropout=0.5)}]
    scene.save("elsewhere/saved.yaml")
    assert "file: ../data/roof.obj" in Path("elsewhere/saved.yaml").read_text()

    monkeypatch.chdir(tmp_path / "data")
    opened = sl.Scene("../elsewhere/saved.yaml")
    for ours, theirs in zip(scene.objects, opened.objects, strict=True):
        np.testing.assert_allclose(ours.pose, theirs.pose, atol=1e-7)
        assert ours.asset.info.count == theirs.asset.info.count
    view = scene.compose(size=(96, 64))
    assert psnr(opened.render(*view).color, scene.render(*view).color) > 50
    assert (opened.lights, opened.sensors[0], opened.time) == (scene.lights, scene.sensors[0], scene.time)
    assert opened.sensors[1]["lidar"].dropout == 0.5


def test_what_no_file_can_say_is_not_saved():
    scene = sl.Scene(write_pyramid("roof.obj"))
    scene.objects[0].pose = np.eye(4) + np.diag([0.5, 0, 0], 1)
    with pytest.raises(sl.UsageError, match="shears"):
        scene.save("scene.yaml")
    scene.objects[0].pose = np.eye(4)
    scene.add(sl.Points([(0, 0, 0)]))
    with pytest.raises(sl.UsageError, match="points: is not one file"):
        scene.save("scene.yaml")
    assert not Path("scene.yaml").exists()
