"""Splats from the caller's arrays and from ONNX generators, against the same splats as a stored asset."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from samples import picture, psnr

import scanlight as sl

CAMERA = sl.Camera.pinhole(160, 120, fov=60)
POSE = sl.look_at((0.5, -1, -3), (0, 0, 0), "-y")
EXAMPLE = Path(__file__).resolve().parents[2] / "examples/generator/pond.py"


def arrays(count=700, coefficients=16):
    rng = np.random.default_rng(count)
    made = {
        "positions": rng.uniform(-1, 1, (count, 3)),
        "scales": rng.uniform(0.02, 0.1, (count, 3)),
        "rotations": rng.normal(size=(count, 4)),
        "opacities": rng.uniform(0.1, 1, count),
        "sh": rng.normal(0, 0.4, (count, coefficients, 3)),
    }
    return {name: values.astype(np.float32) for name, values in made.items()}


def covariances(splats):
    w, x, y, z = (splats["rotations"] / np.linalg.norm(splats["rotations"], axis=1, keepdims=True)).T
    cross = np.array([[0 * x, -z, y], [z, 0 * x, -x], [-y, x, 0 * x]]).transpose(2, 0, 1)
    shapes = (np.eye(3) + 2 * w[:, None, None] * cross + 2 * cross @ cross) * splats["scales"][:, None]
    return np.ascontiguousarray((shapes @ shapes.transpose(0, 2, 1))[:, *np.triu_indices(3)], np.float32)


def scene_of(asset, device="cpu", **settings):
    scene = sl.Scene(device=device, pixel_error=0, background=(0, 0, 0.2))
    scene.add(asset, **settings)
    return scene


def shown(scene, **settings):
    return np.asarray(scene.render(CAMERA, POSE, **settings).color)


def first(splats, count):
    return sl.Splats(**{name: values[:count] for name, values in splats.items()})


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("coefficients", [1, 4, 9, 16])
def test_live_splats_look_as_stored_ones_do(device, dtype, coefficients):
    splats = {name: values.astype(dtype) for name, values in arrays(700, coefficients).items()}
    placed = {"position": (0.1, 0, 0), "rotation": (10, 20, 30), "clip_box": {"min": (-1, -1, -1), "max": (0.6, 1, 1)}}
    live, stored = (shown(scene_of(kind(**splats), device, **placed)) for kind in (sl.LiveSplats, sl.Splats))
    assert psnr(live, stored) > 55


def test_covariances_and_raw_rgba_join_sh_models_in_one_order(device):
    splats, others = arrays(500), sl.Splats(**arrays(300))
    rgba = np.random.default_rng(1).random((500, 4), np.float32)
    live = sl.LiveSplats(splats["positions"], colors=rgba, covariances=covariances(splats))
    stored = sl.Splats(splats["positions"], splats["scales"], splats["rotations"], colors=rgba)
    scenes = [scene_of(asset, device) for asset in (live, stored)]
    for scene in scenes:
        scene.add(others)
    assert psnr(*map(shown, scenes)) > 55


def test_each_frame_shows_the_arrays_and_the_count_as_they_then_are(device):
    splats, count = arrays(), np.array([700], np.int32)
    live = sl.LiveSplats(**splats, count=count)
    scene = scene_of(live, device)
    shown(scene)
    splats["positions"] *= 0.7
    count[0] = 300
    assert psnr(shown(scene), shown(scene_of(first(splats, 300), device))) > 55
    assert scene.render(CAMERA, POSE).stats["drawn"]["splats"] == 300
    live.update(count=-4)
    assert (shown(scene) == (0, 0, 51)).all()
    live.update(count=2**40)
    with pytest.warns(UserWarning, match="over their capacity"):
        stats = scene.render(CAMERA, POSE).stats
    assert (stats["drawn"]["splats"], stats["splats_over_capacity"]) == (700, 2**40 - 700)


def test_live_splats_are_revealed_as_stored_ones_are():
    splats = arrays()
    splats["positions"] += np.float32([0.5, 0, 1])
    live, stored = (scene_of(kind(**splats), reveal=2) for kind in (sl.LiveSplats, sl.Splats))
    assert (
        psnr(shown(stored, clock=2), shown(stored, clock=1)) < 30 < psnr(shown(live, clock=1), shown(stored, clock=1))
    )


def test_rows_that_are_not_finite_are_left_out(device):
    splats = arrays()
    for i, values in enumerate(splats.values()):
        values[690 + i], values[695 + i] = np.nan, np.inf
    assert psnr(shown(scene_of(sl.LiveSplats(**splats), device)), shown(scene_of(first(splats, 690), device))) > 55


def test_live_splats_are_framed_and_exported_as_they_now_are():
    splats = arrays()
    scene = scene_of(sl.LiveSplats(**splats, count=400))
    splats["positions"] += 50
    assert np.isfinite(scene.render().depth).mean() > 0.05
    scene.export("now.ply")
    assert sl.info("now.ply").count == 400
    assert sl.info("now.ply").min == pytest.approx(splats["positions"][:400].min(0), abs=1e-4)


def test_arrays_on_the_gpu_are_read_in_place_after_the_work_on_their_stream(device):
    torch = pytest.importorskip("torch")
    splats = arrays()
    tensors = {name: torch.tensor(values, device="cuda") for name, values in splats.items()}
    count = torch.tensor([700], device="cuda")
    scene = scene_of(sl.LiveSplats(**tensors, count=count), device)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        tensors["positions"] *= 0.5
        count -= 200
        seen = shown(scene)
    splats["positions"] *= 0.5
    assert psnr(seen, shown(scene_of(first(splats, 500), device))) > 55


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"positions": np.zeros((700, 3))}, "positions must be float32 or float16"),
        ({"scales": np.zeros((699, 3), np.float32)}, r"scales must have the shape \[700, 3\]"),
        ({"rotations": np.zeros((4, 700), np.float32).T}, "adjacent"),
        ({"sh": np.zeros((700, 3, 16), np.float32)}, "sh must have the shape"),
        ({"opacities": [1.0] * 700}, "must be an array"),
        ({"opacities": np.ones(700, np.float32)[::-1]}, "run forwards"),
        ({"count": np.ones(1, np.float32)}, "count must be int32 or int64"),
        ({"rotations": None}, "either scales and rotations, or covariances"),
    ],
)
def test_arrays_that_cannot_be_read_in_place_are_refused(change, message):
    with pytest.raises(sl.UsageError, match=message):
        sl.LiveSplats(**(arrays() | change))


def test_the_capacity_cannot_change():
    live = sl.LiveSplats(**arrays())
    live.update(**arrays(800))
    with pytest.raises(sl.UsageError, match="vary the count"):
        shown(scene_of(live))


def write_generator(outputs, inputs=(), steps=(), constants=()):
    """Each output is a constant, or None if a step makes it."""
    onnx = pytest.importorskip("onnx")
    values = {name: value for name, value in outputs.items() if value is not None} | dict(constants)
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("Constant", [], [k], value=onnx.numpy_helper.from_array(v)) for k, v in values.items()]
        + [onnx.helper.make_node(operation, given, [made]) for operation, given, made in steps],
        "test",
        [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name, shape in inputs],
        [onnx.helper.make_empty_tensor_value_info(name) for name in outputs],
    )
    onnx.save(onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)]), "g.onnx")
    return "g.onnx"


def gaussians(splats):
    return np.column_stack([splats["positions"], splats["opacities"], covariances(splats)])


@pytest.mark.parametrize(("dtype", "width"), [("f4", 48), ("f2", 27), ("f4", 12), ("f4", 3), ("f2", 4)])
def test_a_generator_shows_its_outputs(device, dtype, width):
    splats = arrays(700, width // 3)
    splats["positions"] = splats["positions"].astype(dtype).astype("f4")
    if width <= 4:
        del splats["sh"]
        splats["colors"] = np.random.default_rng(2).random((700, width))
    colors = splats.get("sh", splats.get("colors")).reshape(700, width).astype(dtype)
    path = write_generator(
        {"gaussian_shapes": gaussians(splats).astype(dtype), "sh": colors, "num_points": np.int32([500])}
    )
    assert psnr(shown(scene_of(sl.load(path), device)), shown(scene_of(first(splats, 500), device))) > 50


def test_a_generator_gets_each_view_and_the_projection_column_by_column(device):
    """Its one splat is coloured by where the object's point (0.3, 0.2, 0) is in clip space."""
    path = write_generator(
        {"gaussians": np.float32([[0, 0, 0, 1, 1, 0, 0, 1, 0, 1]]), "rgb": None},
        [("projection_matrix", [4, 4]), ("camera_matrix", [4, 4])],
        [("MatMul", ["point", "camera_matrix"], "seen"), ("MatMul", ["seen", "projection_matrix"], "rgb")],
        {"point": np.float32([[0.3, 0.2, 0, 1]])},
    )
    scene = scene_of(sl.load(path), device, scale=2)
    poses = np.stack([np.eye(4)] * 2)
    poses[:, 2, 3] = -0.5, -0.8
    camera = sl.Camera.pinhole(9, 9, fx=4.5)
    colors = np.asarray(scene.render(camera, poses, background=(0, 0, 0)).color)[:, 4, 4]
    assert colors == pytest.approx(0.99 * 255 * np.array([[0.6, 0.4, 0.49], [0.6, 0.4, 0.79]]), abs=1)


def test_the_example_generator_follows_the_clock(cli):
    pytest.importorskip("onnx")
    if not EXAMPLE.exists():
        pytest.skip("the examples are not here")
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    for clock in (0, 0.5, 1):
        cli("render", "pond.onnx", "--clock", clock, "--size", "160x90", "--eye", "0,-2,-2", "-o", f"{clock}.png")
    assert psnr(picture("0.png"), picture("0.5.png")) < 30 < 50 < psnr(picture("0.png"), picture("1.png"))
    for clock in (0, 0.5):
        cli("export", "pond.onnx", "--clock", clock, "-o", f"{clock}.ply")
    assert Path("0.ply").read_bytes() != Path("0.5.ply").read_bytes()
    assert cli.info("pond.onnx")["count"] == 96 * 96
    assert "Export it first" in cli.error("import", "pond.onnx", "-o", "pond.scan")


def test_a_generators_count_over_its_capacity_is_reported(cli):
    path = write_generator(
        {"gauss": gaussians(arrays()), "rgb": np.ones((700, 3), "f4"), "num_points": np.int32([705])}
    )
    assert "5 more splats" in cli("render", path, "--size", "64x64", "-o", "a.png", "--stats", "s.json").stderr
    assert json.loads(Path("s.json").read_text())["frames"][0]["splats_over_capacity"] == 5


def test_bad_generators_are_named(cli):
    good = {"gauss": gaussians(arrays()), "rgb": np.ones((700, 3), "f4")}
    for outputs, inputs, message in [
        ({"gauss": good["gauss"]}, [], "is no generator"),
        (good | {"gauss": np.ones((700, 9), "f4")}, [], "[N, 10]"),
        (good | {"rgb": np.ones((699, 3), "f4")}, [], "[699, 3]"),
        (good | {"rgb": np.ones((700, 3), "u1")}, [], "float16 or float32"),
        (good, [("latent", [8])], '"latent"'),
        (good, [("view", [3, 3])], "[4, 4]"),
    ]:
        assert message in cli.error("render", write_generator(outputs, inputs), "-o", "a.png")
    Path("junk.onnx").write_bytes(b"junk" * 9)
    assert "junk.onnx" in cli.error("info", "junk.onnx")
