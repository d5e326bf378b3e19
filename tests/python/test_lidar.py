import json
from pathlib import Path

import numpy as np
import pytest
from rigs import HALF, moved, off_the_walls, read_pcd, write_room, xyz_of, yawed
from samples import picture

import scanlight as sl

FIELDS = ("x", "y", "z", "range", "intensity", "ring", "time", "label", "return_index")


@pytest.fixture
def room(device):
    return sl.Scene(write_room(), up="z", device=device)


def angles_of(xyz):
    return np.degrees([np.arctan2(xyz[:, 1], xyz[:, 0]), np.arctan2(xyz[:, 2], np.hypot(xyz[:, 0], xyz[:, 1]))])


def test_the_command_writes_every_format(cli):
    place = ["--position", "636121,4849008.5,0.5", "--rotation", "0,0,30", "--up", "z"]
    write_room(centre=(636120, 4849010, 0))
    for name in ("s.npy", "s.pcd", "s.ply", "s.laz", "s.bin", "s.pcd.bin", "s.png"):
        cli("lidar", "room.obj", "--sensor", "vlp16", *place, "-o", name, "--stats", "stats.json")
    rows = np.load("s.npy")
    assert rows.dtype.names == FIELDS
    assert len(rows) == json.loads(Path("stats.json").read_text())["frames"][0]["returns"] == 16 * 1800
    assert off_the_walls(moved(yawed((1, -1.5, 0.5), 30), xyz_of(rows))).max() < 1e-4
    azimuth, elevation = angles_of(xyz_of(rows))
    np.testing.assert_allclose(elevation, rows["ring"] * 2.0 - 15, atol=1e-3)
    np.testing.assert_allclose((azimuth + 3600 * rows["time"] + 1) % 360, 181, atol=1e-3)  # Clockwise, from behind.
    assert (read_pcd("s.pcd") == rows).all()
    np.testing.assert_array_equal(np.fromfile("s.pcd.bin", "f4").reshape(-1, 5)[:, 4], rows["ring"])
    for name in ("s.ply", "s.laz", "s.bin", "s.pcd.bin"):
        np.testing.assert_allclose(cli.info(name)["max"], xyz_of(rows).max(axis=0), atol=1e-3)
    assert picture("s.png").shape == (16 * 14, 1800, 3)
    assert picture("s.png").max(axis=2).min() > 0


def test_the_lidar_stands_upright_in_a_scene_with_y_up(cli):
    cli("lidar", write_room(), "--up", "y", "--sensor", "os0-32", "--columns", "90", "-o", "s.npy")
    np.testing.assert_allclose(xyz_of(np.load("s.npy")).max(axis=0), HALF[[0, 2, 1]], atol=1e-4)


def test_wrong_commands_say_why(cli):
    command = ["lidar", write_room(), "-o", "s.npy", "--sensor"]
    assert "Did you mean vlp16" in cli.error(*command, "vpl16", status=2)
    assert "must be beyond min_range" in cli.error(*command, "vlp16", "--max-range", "0.1", status=2)
    assert not Path("s.npy").exists()
    assert "No ray returned" in cli(*command, "vlp16", "--position", "500,0,0").stderr
    assert len(np.load("s.npy")) == 0


@pytest.mark.parametrize("name", sl.Lidar.presets())
def test_every_preset_sees_the_whole_room(room, name):
    lidar = sl.Lidar.load(name.upper())
    xyz = np.asarray(room.scan(lidar, np.eye(4)).xyz)
    assert len(xyz) == np.prod(lidar.shape) >= 10000
    assert off_the_walls(xyz).max() < 1e-4


def test_a_rosette_fills_its_view_over_time(room):
    sweeps = room.scan("mid40", np.eye(4), at=np.arange(10) / 10)
    cells = np.floor(angles_of(np.asarray(sweeps.xyz)).T * 2)
    assert len(np.unique(cells, axis=0)) > 1.5 * len(np.unique(cells[: sweeps.starts[1]], axis=0))


def test_batches_go_into_the_callers_arrays(room):
    lidar = sl.Lidar.spinning([-10, 0, 10], columns=50)
    poses = np.stack([yawed((i, 0, 0), 10 * i) for i in range(4)])
    ranges = np.zeros((4, 3, 50), np.float32)
    batch = room.scan(lidar, poses, out={"range_image": ranges})
    assert batch.range_image is ranges
    assert batch.starts == [0, 150, 300, 450, 600]
    np.testing.assert_array_equal(ranges[2], room.scan(lidar, poses[2], points=False).range_image)
    assert room.scan(lidar, poses, returns="dual").range_image.shape == (4, 3, 50, 2)
    assert lidar.returns == "first"

    color = np.zeros((4, 6, 8, 3), np.uint8)
    room.render(sl.Camera.pinhole(8, 6), poses, out={"color": color})
    np.testing.assert_array_equal(color, room.render(sl.Camera.pinhole(8, 6), poses).color)
    for wrong in (ranges[:3], ranges.astype(float), np.zeros((4, 3, 100), np.float32)[..., ::2], [0.0]):
        with pytest.raises(sl.UsageError, match="range_image"):
            room.scan(lidar, poses, out={"range_image": wrong})
    ranges.flags.writeable = False
    with pytest.raises(sl.UsageError, match="written"):
        room.scan(lidar, poses, out={"range_image": ranges})


def test_dlpack_streams_are_honoured():
    torch = pytest.importorskip("torch")
    scene = sl.Scene(write_room(), up="z")
    if scene.device != "cuda":
        pytest.skip("no GPU")
    lidar, side = sl.Lidar.load("vlp16"), torch.cuda.Stream()
    expected = np.asarray(scene.scan(lidar, np.eye(4)).range_image)
    with torch.cuda.stream(side):
        out = torch.empty(lidar.shape, device="cuda")
        for _ in range(2):  # The first loads torch's kernels, which waits for everything.
            torch.cuda._sleep(100_000_000)
            out.zero_()  # Must come before the sweep.
            scene.scan(lidar, np.eye(4), out={"range_image": out})
            np.testing.assert_array_equal(out.cpu(), expected)

            ranges = torch.from_dlpack(scene.scan(lidar, np.eye(4)).range_image)
            torch.cuda._sleep(100_000_000)
            out.copy_(ranges)  # Must come before the memory is reused.
            del ranges
            scene.scan(lidar, yawed((3, 0, 0), 0))
            np.testing.assert_array_equal(out.cpu(), expected)


def test_rays_of_any_shape(room):
    rng = np.random.default_rng(0)
    origins, directions = rng.uniform(-2, 2, (600, 1, 3)), rng.normal(size=(500, 3))
    hits = room.cast_rays(origins, directions)
    assert hits.range.shape == (600, 500)
    unit = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    assert off_the_walls(origins + unit * np.asarray(hits.range)[..., None]).max() < 1e-4
    assert np.asarray(room.cast_rays((0, 0, 0), (2, 0, 0)).range) == pytest.approx(8)
    assert np.asarray(room.cast_rays((0, 0, 0), [(1, 0, 0)], max_range=7).range) == np.inf
    with pytest.raises(sl.UsageError, match="ray 1"):
        room.cast_rays((0, 0, 0), [(1, 0, 0), (0, 0, 0)])


def test_velodyne_rings_count_from_the_lowest_beam(room):
    Path("v.yaml").write_text(
        "lasers:\n- {laser_id: 0, vert_correction: 0.1, rot_correction: 0.05, horiz_offset_correction: 0.026,\n"
        "   vert_offset_correction: 0.2}\n- {laser_id: 1, vert_correction: -0.2, rot_correction: 0.0}\nnum_lasers: 2\n"
    )
    sweep = room.scan("v.yaml", np.eye(4), columns=40)
    ring, distance, xyz = (np.asarray(values) for values in (sweep.ring, sweep.range, sweep.xyz))
    up, turn, left, above = np.array([[-0.2, 0, 0, 0], [0.1, 0.05, 0.026, 0.2]])[ring].T
    # As the ROS driver decodes a packet.
    angle = np.pi + 2 * np.pi * np.asarray(sweep.time) * 10 - turn
    flat = distance * np.cos(up) - above * np.sin(up)
    x, y = flat * np.sin(angle) - left * np.cos(angle), flat * np.cos(angle) + left * np.sin(angle)
    np.testing.assert_allclose(xyz, np.column_stack([y, -x, distance * np.sin(up) + above * np.cos(up)]), atol=1e-4)
    assert off_the_walls(xyz).max() < 1e-4


def test_ouster_files_are_flat_or_nested_and_in_millimetres():
    beams = {"beam_altitude_angles": [10, -5], "beam_azimuth_angles": [4, -1], "lidar_origin_to_beam_origin_mm": 15.8}
    frame = {"lidar_to_sensor_transform": [-1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 36, 0, 0, 0, 1]}
    mode = {"lidar_mode": "512x20"}
    nested = {"beam_intrinsics": beams, "lidar_intrinsics": frame, "config_params": mode}
    for text in (json.dumps(beams | frame | mode, separators=(",", ":")), json.dumps(nested, indent="\t")):
        Path("os.json").write_text(text)
        lidar = sl.Lidar.load("os.json")
        np.testing.assert_allclose(lidar.beams, [[10, -4, 0.0158, 0, 0.036], [-5, 1, 0.0158, 0, 0.036]])
        assert (lidar.shape, lidar.rate) == ((2, 512), 20)


@pytest.mark.parametrize(
    "content",
    [
        b"Channel,Elevation,Azimuth\n1,14.9,1.25\n2,-3,-1\n",
        b"Azimuth,Elevation,Channel\n1.25,14.9,1\n-1,-3,2\n",
        b"EEFF,1,1\r\nLaser id,Elevation,Azimuth\r\n2,-3,-1\r\n1,14.9,1.25\r\n" + b"ab" * 32,
        "Channel;Elevation;Azimuth\n1;14,9;1,25\n\n2;-3;-1\n".encode("utf-16"),
    ],
)
def test_hesai_files_are_in_degrees_clockwise(content):
    Path("h.csv").write_bytes(content)
    np.testing.assert_allclose(sl.Lidar.load("h.csv").beams[:, :2], [[14.9, -1.25], [-3, 1]])


@pytest.mark.parametrize(("step", "columns"), [(1, 20000), (1e-5, 10000)])
def test_livox_files_give_azimuth_and_zenith(room, step, columns):
    Path("l.csv").write_text(f"Time/s,Azimuth/deg,Zenith/deg\n{step},10,80\n{2 * step},350,95\n")
    xyz = np.asarray(room.scan("l.csv", np.eye(4)).xyz)
    np.testing.assert_allclose(angles_of(xyz).T, [[10, 10], [-10, -5]] * (columns // 2), atol=1e-3)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("v.yaml", "lasers:\n- laser_id: 0\n  rot_correction: 0\n  vert_correction: -15\n", "line 4: -15 is too large"),
        ("v.yaml", "lasers:\n- {laser_id: 0, vert_correction: 0}\n", "line 2: lasers has no rot_correction"),
        ("o.json", '{"beam_altitude_angles": [1,\n"x"], "beam_azimuth_angles": [0, 0]}', "line 2: beam_altitude"),
        ("o.json", '{\n"beam_altitude_angles": [1, 2', "line 2: this is not valid JSON"),
        ("h.csv", "Channel,Elevation,Azimuth\n1,2,3\n1,4,5\n", "line 3: the channels must be"),
        ("h.csv", "Channel,Elevation,Azimuth\n1,2,3\n2,nan,5\n", "line 3: expected a finite number"),
        ("h.csv", "1,2,3\n", "line 1: the heading must be"),
    ],
)
def test_a_bad_calibration_is_refused_with_its_line(cli, name, text, words):
    Path(name).write_text(text)
    assert f"{name}: {words}" in cli.error("lidar", write_room(), "--sensor", name, "-o", "s.npy")
    assert not Path("s.npy").exists()


@pytest.mark.parametrize(
    ("preset", "file"), [("vlp16", "VLP16db"), ("vlp32c", "VeloView-VLP-32C"), ("hdl32", "32db"), ("vls128", "VLS128")]
)
def test_presets_have_their_makers_elevations(data, preset, file):
    real, nominal = sl.Lidar.load(data / f"sensors/velodyne/{file}.yaml"), sl.Lidar.load(preset)
    assert real.shape == nominal.shape
    np.testing.assert_allclose(real.beams[:, 0], nominal.beams[:, 0], atol=0.015)


def test_every_real_calibration_opens(data):
    files = [*(data / "sensors/velodyne").glob("*.yaml"), *(data / "sensors/ouster").glob("*.json")]
    assert sorted(sl.Lidar.load(file).shape[0] for file in files) == [16, 32, 32, 32, 64, 128, 128, 128, 128]


def test_a_sweep_of_ousters_map_matches_the_real_sweep(data, device):
    folder = data / "sensors/ouster"
    lidar = sl.Lidar.load(folder / "OS-1-128_v2.3.0_1024x10.json", max_range=300)
    real = np.fromfile(folder / "OS-1-128_sweep_kitti.bin", "f4").reshape(-1, 4)[:, :3].astype(float)
    # Each real return's ray is the one of the calibration that passes through it.
    misses, rays = np.full(len(real), np.inf), np.zeros((len(real), 3))
    bearing, flat = np.arctan2(real[:, 1], real[:, 0]), np.hypot(real[:, 0], real[:, 1])
    for ring, (elevation, azimuth, out, _, height) in enumerate(lidar.beams):
        up, left = np.radians([elevation, azimuth])
        firing = (np.pi - bearing + left - np.arcsin(out * np.sin(left) / flat)) / (2 * np.pi) * 1024
        ahead = np.sqrt(flat**2 - (out * np.sin(left)) ** 2) - out * np.cos(left)
        miss = np.hypot(np.arctan2(real[:, 2] - height, ahead) - up, (firing - np.rint(firing)) * 2 * np.pi / 1024)
        column = (np.rint(firing) - round(azimuth / 360 * 1024)) % 1024
        rays[miss < misses] = np.column_stack([np.full(len(real), ring), column, ahead / np.cos(up)])[miss < misses]
        misses = np.minimum(miss, misses)
    assert misses.max() < 1e-6

    image = np.asarray(sl.Scene(folder / "OS-1-128_map.ply", device=device).scan(lidar, np.eye(4)).range_image)
    errors = np.abs(image[rays[:, 0].astype(int), rays[:, 1].astype(int)] - rays[:, 2])
    print(f"returned {np.isfinite(errors).mean():.4f}; 50, 75 and 90%: {np.percentile(errors, [50, 75, 90])} m")
    assert np.isfinite(errors).mean() > 0.99
    assert np.median(errors) < 0.05


def test_splats_keep_their_settings(device):
    scene = sl.Scene(up="z", device=device)
    arrays = [(5, 0, 0), (8, 0, 0)], np.full((2, 3), 0.1), [(1, 0, 0, 0)] * 2, [0.9, 0.9], np.ones((2, 3))
    scene.add(sl.Splats(*arrays))

    def ranges(**settings):
        return np.asarray(scene.cast_rays([(0, 0, 0), (0, 0.3, 0)], (1, 0, 0), **settings).range).round(3).tolist()

    assert ranges() == [5, np.inf]
    assert ranges(splat_scale=4) == [5, 5]
    assert ranges(splat_opacity=0.4) == [8, np.inf]
    assert ranges(clip_box=(6, -1, -1, 9, 1, 1)) == [8, np.inf]
    assert ranges(reveal=6, reveal_center=(8, 0, 0), reveal_extent=3, clock=2) == [8, np.inf]


def test_live_splats_are_seen_where_they_now_are(device):
    positions, ones = np.array([(5, 0, 0)], np.float32), np.ones((1, 4), np.float32)
    scene = sl.Scene(up="z", device=device)
    scene.add(sl.LiveSplats(positions, ones[:, :3] / 10, ones, ones[:, 0], ones[:, :3]))
    for x in (5, 7):
        positions[0, 0] = x
        assert np.asarray(scene.cast_rays((0, 0, 0), (1, 0, 0)).range) == pytest.approx(x, abs=1e-3)
