import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from samples import hills, picture, splat_arrays

import scanlight as sl

CAMERA = sl.Camera.pinhole(64, 48, fov=90)
ABOVE = sl.look_at((0, 0, 4), (0, 0, 0))
SQUARE = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [(0, 1, 2), (0, 2, 3)]


def test_a_point_lands_in_its_pixel_with_its_colour_and_depth(device):
    scene = sl.Scene(device=device, points="points", point_size=1, background=(0, 0, 0))
    scene.add(sl.Points([(1.05, 0.45, 0)], colors=[(1.0, 0.5, 0.0)]))
    frame = scene.render(CAMERA, ABOVE)
    color, depth = np.asarray(frame.color), np.asarray(frame.depth)
    assert (color.dtype, color.shape, depth.dtype, depth.shape) == (np.uint8, (48, 64, 3), np.float32, (48, 64))
    assert np.argwhere(np.isfinite(depth)).tolist() == [[20, 40]]
    assert (color[20, 40].tolist(), depth[20, 40]) == ([255, 128, 0], 4)
    assert frame.stats["drawn"] == {"points": 1, "splats": 0, "triangles": 0}


def test_objects_move_and_leave(device):
    scene = sl.Scene(device=device)
    square = scene.add(sl.Mesh(*SQUARE), label=7)

    def centre_depth():
        return np.asarray(scene.render(CAMERA, ABOVE).depth)[24, 32]

    assert centre_depth() == pytest.approx(4)
    square.position = (0, 0, 1)
    assert (centre_depth(), square.pose[2, 3], square.label) == (pytest.approx(3), 1, 7)
    square.pose = np.diag([1.0, 1, 1, 1]) + np.outer([0, 0, 2, 0], [0, 0, 0, 1])
    square.label = 8
    assert centre_depth() == pytest.approx(2)
    assert scene.objects == [square]
    scene.remove(square)
    assert centre_depth() == np.inf


def test_a_texture_has_its_top_row_at_v_zero(device):
    texture = np.zeros((8, 8, 3), np.uint8)
    texture[:4] = (250, 10, 20)
    scene = sl.Scene(device=device)
    scene.add(sl.Mesh(*SQUARE, uvs=[(0, 1), (1, 1), (1, 0), (0, 0)], texture=texture, unlit=True))
    color = np.asarray(scene.render(CAMERA, ABOVE).color)
    assert (color[20, 32].tolist(), color[28, 32].tolist()) == ([250, 10, 20], [0, 0, 0])


def test_a_batch_has_a_leading_axis_and_frames_outlive_their_scene(device):
    scene = sl.Scene(device=device, up="z")
    scene.add(sl.Splats(**splat_arrays(200)))
    poses = np.stack([sl.look_at((3, y, 1), (0, 0, 0)) for y in range(3)])
    singles = [scene.render(CAMERA, pose, color="linear").color for pose in poses]
    batch = scene.render(CAMERA, poses, color="linear")
    del scene
    gc.collect()
    assert batch.depth.shape == (3, 48, 64)
    assert np.array_equal(batch.color, np.stack(singles))
    assert not np.array_equal(singles[0], singles[1])
    batch.save("a.png", depth="d.npy", index=2)
    assert picture("a.png").shape == (48, 64, 3)
    assert np.array_equal(np.load("d.npy"), np.asarray(batch.depth)[2])


def test_gpu_outputs_pass_to_torch_without_a_copy(device):
    torch = pytest.importorskip("torch")
    scene = sl.Scene(device=device)
    scene.add(sl.Points(*hills(5000)))
    frame = scene.render()
    first, second = torch.from_dlpack(frame.depth), torch.from_dlpack(frame.depth)
    assert (first.device.type, first.data_ptr()) == (device, second.data_ptr())
    assert np.array_equal(first.cpu(), frame.depth)


def test_threads_may_share_a_scene(device):
    scene = sl.Scene(device=device)
    scene.add(sl.Points(*hills(20000)))
    poses = [sl.look_at((10, -y, 9), (10, 10, 0)) for y in range(16)]

    def render(pose):
        return np.asarray(scene.render(CAMERA, pose).color)

    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(render, poses)), [render(pose) for pose in poses])


def test_settings_are_attributes_and_keywords():
    scene = sl.Scene(pixel_error=0, sun={"azimuth": 10, "elevation": 20})
    assert (scene.pixel_error, scene.sun, scene.background) == (0, (10, 20), None)
    scene.background, scene.sun = np.array([0, 1, 0]), None
    assert scene.sun is None
    assert np.asarray(scene.render(CAMERA, ABOVE, background=(1, 0, 0)).color)[0, 0].tolist() == [255, 0, 0]
    assert np.asarray(scene.render(CAMERA, ABOVE).color)[0, 0].tolist() == [0, 255, 0]
    with pytest.raises(sl.UsageError, match="Did you mean pixel_error"):
        scene.pixel_eror = 1


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: sl.Points(np.zeros((5, 2))), r"positions must have the shape \[N, 3\]"),
        (lambda: sl.Points(np.zeros((5, 3)), np.zeros((4, 3))), r"colors must have the shape \[5, 3\]"),
        (lambda: sl.Points(np.zeros((1, 3)), [(255.0, 0.0, 0.0)]), "from 0 to 1"),
        (lambda: sl.Points(np.zeros((1, 3)), [(300, 0, 0)]), "from 0 to 255"),
        (lambda: sl.Mesh(SQUARE[0], [(0, 1, 4)]), "vertex 4"),
        (lambda: sl.Mesh(SQUARE[0], [(0, 1, -1)]), "whole numbers"),
        (lambda: sl.Splats(**splat_arrays(3) | {"sh": np.zeros((3, 5, 3))}), "1, 4, 9 or 16"),
        (lambda: sl.Splats(**splat_arrays(3) | {"scales": np.full((3, 3), -4.0)}), "logarithms"),
        (lambda: sl.Splats(**splat_arrays(3) | {"opacities": [-2, 0, 3]}), "logits"),
        (lambda: sl.Scene().add(sl.Mesh(*SQUARE), scale=(1, 0, 1)), "singular"),
        (lambda: sl.Scene().render(CAMERA, ABOVE.T), "transpose"),
        (lambda: sl.Scene().render(CAMERA, np.diag([2.0, 2, 2, 1])), "no scale"),
        (lambda: sl.Scene().render(CAMERA, np.full((4, 4), np.nan)), "not finite"),
        (lambda: sl.Scene().render(sl.Camera.pinhole(9000, 10), ABOVE, supersample=2), "16384"),
        (lambda: sl.Scene().render(CAMERA, ABOVE, depth=False).depth, "not rendered"),
        (lambda: sl.look_at((1, 2, 3), (1, 2, 3)), "different points"),
    ],
)
def test_wrong_calls_say_what_is_wrong(call, expected):
    with pytest.raises(ValueError, match=expected):
        call()


def test_a_bad_file_raises_error():
    with pytest.raises(sl.Error, match=r"nothing\.laz"):
        sl.load("nothing.laz")
