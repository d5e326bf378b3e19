import json
from pathlib import Path

import numpy as np
import pytest
from rigs import moved, off_the_walls, pixel_centres, pose_of, read_pcd, write_room, xyz_of, yawed
from samples import picture

import scanlight as sl

START = 1700000000.25
SCENE = """up: z
objects:
  - {file: room.obj, label: 3}
sensors:
  - {name: front, camera: {size: [48, 32], fov: 90}, rate: 20, position: [1.5, 0, 1.4], outputs: [color, depth, labels]}
  - {name: top, lidar: vlp16, columns: 100, position: [0, 0, 1.9], rotation: [0, 10, 90]}
"""
TUM = f"# t x y z qx qy qz qw\n{START} -3 0 0 0 0 0 1 \n\n{START + 0.5} 2 1 0 0 0 0.258819045 0.965925826\n"
COMMAND = ("simulate", "scene.yaml", "--trajectory", "drive.tum", "-o")


@pytest.fixture(autouse=True)
def _files(_in_scratch_folder):
    write_room()
    Path("scene.yaml").write_text(SCENE)
    Path("drive.tum").write_text(TUM)


def rig_at(seconds):
    return yawed(np.array([-3, 0, 0]) + np.array([10, 2, 0]) * seconds, 60 * seconds)


def check_sweep(rows, seconds, rig_from_lidar):
    assert len(rows) == 1600
    assert (rows["label"] == 3).all()
    poses = np.stack([rig_at(seconds + float(time)) @ rig_from_lidar for time in rows["time"]])
    assert off_the_walls(moved(poses, xyz_of(rows))).max() < 2e-4


def check_depth(depth, camera, pose):
    directions = camera.directions(pixel_centres(camera))
    assert off_the_walls(moved(pose, directions / directions[:, 2:] * depth.reshape(-1, 1))).max() < 0.002


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def read_bag(path):
    """By the bag's own definitions, which must be those of ROS."""
    rosbag2, typesys = pytest.importorskip("rosbags.rosbag2"), pytest.importorskip("rosbags.typesys")
    store, official = typesys.get_typestore(typesys.Stores.EMPTY), typesys.get_typestore(typesys.Stores.ROS2_JAZZY)
    topics = {}
    with rosbag2.Reader(path) as reader:
        for connection in reader.connections:
            store.register(typesys.get_types_from_msg(connection.msgdef.data, connection.msgtype))
            assert store.hash_rihs01(connection.msgtype) == official.hash_rihs01(connection.msgtype)
            durability = connection.ext.offered_qos_profiles[0].durability.name
            assert durability == ("TRANSIENT_LOCAL" if connection.topic == "/tf_static" else "VOLATILE")
        for connection, time, raw in reader.messages():
            topics.setdefault(connection.topic, {})[time] = store.deserialize_cdr(raw, connection.msgtype)
        assert reader.message_count == sum(map(len, topics.values()))
    return topics


def matrix_of(stamped):
    t, q = stamped.transform.translation, stamped.transform.rotation
    return pose_of((t.x, t.y, t.z), (q.x, q.y, q.z, q.w))


@pytest.mark.parametrize("compression", ["none", "zstd"])
def test_a_bag_holds_what_the_rig_saw(cli, device, compression):
    cli(*COMMAND, "drive.mcap", "--compression", compression, "--device", device)
    assert b"ros2" in Path("drive.mcap").read_bytes()[:32]
    topics = read_bag("drive.mcap")
    counts = dict.fromkeys(["/tf", "/front/image_raw", "/front/depth", "/front/labels", "/front/camera_info"], 11)
    assert {topic: len(messages) for topic, messages in topics.items()} == counts | {"/top/points": 5, "/tf_static": 1}
    start = 1700000000250000000
    static = {each.child_frame_id: matrix_of(each) for each in topics["/tf_static"][start].transforms}
    for time, image in topics["/front/depth"].items():
        assert (image.header.stamp.sec * 10**9 + image.header.stamp.nanosec, image.encoding) == (time, "32FC1")
        k, rig = topics["/front/camera_info"][time].k, matrix_of(topics["/tf"][time].transforms[0])
        np.testing.assert_allclose(rig, rig_at((time - start) / 1e9), atol=1e-5)
        camera = sl.Camera(image.width, image.height, k[0], k[4], k[2] + 0.5, k[5] + 0.5)
        check_depth(image.data.view("f4"), camera, rig @ static["front"] @ static[image.header.frame_id])
    np.testing.assert_allclose(static["front_optical"][:3, 1:3], [[0, 1], [0, 0], [-1, 0]], atol=1e-12)
    for time, cloud in topics["/top/points"].items():
        layout = {f.name: ({2: "u1", 4: "u2", 7: "f4"}[f.datatype], f.offset) for f in cloud.fields}
        rows = np.ndarray(cloud.width, np.dtype(layout), cloud.data, strides=cloud.point_step)
        check_sweep(rows, (time - start) / 1e9, static[cloud.header.frame_id])


def test_a_folder_holds_frames_poses_and_calibrations(cli, device):
    cli(*COMMAND, "out", "--device", device)
    poses, camera = sl.Trajectory.load("out/front/poses.tum"), sl.Camera.load("out/front/calibration.yaml")
    assert camera == sl.Camera.pinhole(48, 32, fov=90)
    np.testing.assert_allclose(poses.times - START, np.arange(11) / 20, atol=1e-6)
    check_depth(np.load("out/front/depth/000007.npy"), camera, poses.at(poses.times[7]))
    frame = sl.Scene("scene.yaml", device=device).render(camera, poses.at(poses.times[7]))
    assert np.abs(picture("out/front/color/000007.png") - np.asarray(frame.color, int)).mean() < 0.5
    assert (picture("out/front/labels/000010.png") == 3).all()
    mount = json.loads(Path("out/rig.json").read_text())["sensors"][1]["rig_from_sensor"]
    check_sweep(read_pcd("out/top/points/000004.pcd"), 0.4, np.array(mount))


def test_shards_and_resumed_runs_give_the_same_folder(cli):
    noise = ("--range-noise", "0.02")
    cli(*COMMAND, "whole", *noise)
    for shard in ("2/3", "0/3", "1/3"):
        assert len(files_in("parts")) < len(files_in("whole"))
        cli(*COMMAND, "parts", *noise, "--shard", shard)
    assert files_in("parts") == files_in("whole")

    def interrupt(_, fraction):
        if fraction > 0.5:
            raise KeyboardInterrupt

    scene = sl.Scene("scene.yaml")
    scene.sensors[1]["lidar"].range_noise = 1  # A copy.
    scene.sensors = [scene.sensors[0], scene.sensors[1] | {"range_noise": 0.02}]
    for output in ("cut", "cut.mcap"):
        with pytest.raises(KeyboardInterrupt):
            scene.simulate("drive.tum", output, progress=interrupt)
    assert not list(Path().glob("*mcap*"))
    report = scene.simulate("drive.tum", "cut")
    assert 0 < report["kept"] == 16 - report["pictures"] - report["sweeps"] < 16
    assert files_in("cut") == files_in("whole")

    assert "holds a run with another" in cli.error(*COMMAND, "cut", *noise, "--sun", "10,10")
    assert "shard cannot be" in cli.error(*COMMAND, "cut", "--shard", "3/3", status=2)


def test_cameras_and_lidars_see_an_object_move(device):
    Path("door.csv").write_text(f"time,x,y,z,yaw\n{START},7,0,0,0\n{START + 1},5,0,0,0\n")
    Path("scene.yaml").write_text("up: z\nobjects: [{file: room.obj, trajectory: door.csv, scale: 0.25}]")
    scene, times = sl.Scene("scene.yaml", device=device), START + np.array([0, 0.5, 2])
    depth = scene.render(sl.Camera.pinhole(3, 3), sl.look_at((0, 0, 0), (1, 0, 0)), at=times).depth
    np.testing.assert_allclose(np.asarray(depth)[:, 1, 1], [5, 4, 3], atol=1e-4)
    ranges = scene.scan(sl.Lidar.spinning([0], columns=2), np.eye(4), at=times).range
    np.testing.assert_allclose(ranges, [4.9, 3.9, 3], atol=1e-4)  # It faces forward half way through a sweep.
    assert np.asarray(scene.cast_rays((0, 0, 0), (1, 0, 0), at=times[1]).range) == pytest.approx(4)


@pytest.mark.parametrize(
    "text",
    [
        "0 1 2 3 0 0 0 1\n0.1 4 5 6 0 0 0.7071068 0.7071068 # turned\n",
        "1 0 0 1 0 1 0 2 0 0 1 3 \r\n0 -1 0 4 1 0 0 5 0 0 1 6\r\n",
        "\ufeffA drive\nyaw;t;x;y;z;roll;pitch\n0;0;1;2;3;0;0\n90;0,1;4;5;6;0;0\n;;;\n",
        "time,x,y,z,yaw\n(ms),(m),(m),(cm),(deg)\n0,1,2,300,0\n100,4,5,600,90\n",
        "time_ms,x,y,z,yaw [rad]\n0,1,2,3,0\n100,4,5,6,1.5707963\n",
        "#timestamp [ns], p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z []\n"
        "0,1,2,3,1,0,0,0\n100000000,4,5,6,-0.7071068,0,0,-0.7071068\n",
    ],
)
def test_every_form_of_trajectory_gives_the_same_poses(text):
    Path("poses.txt").write_bytes(text.encode())
    trajectory = sl.Trajectory.load("poses.txt")
    np.testing.assert_allclose(trajectory.times, [0, 0.1])
    np.testing.assert_allclose(
        trajectory.at([0.025, 9]), [yawed((1.75, 2.75, 3.75), 22.5), yawed((4, 5, 6), 90)], atol=1e-6
    )


def test_kitti_takes_its_times_and_its_cameras_axes():
    Path("poses.txt").write_text("1 0 0 0 0 1 0 0 0 0 1 0\n" * 2)
    Path("times.txt").write_text("0.000000e+00\n1.036e-01\n")
    trajectory = sl.Trajectory.load("poses.txt", trajectory_axes="camera")
    np.testing.assert_allclose(trajectory.times, [0, 0.1036])
    np.testing.assert_allclose(trajectory.at(0)[:3, :3], [[0, -1, 0], [0, 0, -1], [1, 0, 0]], atol=1e-12)


@pytest.mark.parametrize("output", ["out", "out.mcap"])
@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("drive.tum", TUM + "5 0 0 0 0 0 0 1\n", "line 5: the time 5 does not come after"),
        ("drive.tum", TUM.replace(" 0 0 0 1 ", " 0 0 0 2"), "line 2: the quaternion's length"),
        ("drive.tum", TUM + "1800000000 0 0\n", "line 5: has 3 values"),
        ("drive.tum", TUM.replace("-3", "-3m"), "line 2: expected a finite number"),
        ("drive.tum", "0 0 0 0 0 0 0\n", "line 1: has 7 values"),
        ("scene.yaml", SCENE.replace("vlp16", "drive.tum"), "line 6: drive.tum: line 1: the heading"),
        ("scene.yaml", SCENE.replace("label: 3", "trajectory: no.tum"), "line 3: no.tum"),
        ("scene.yaml", SCENE.replace("top", "front"), "line 6: the name front is taken"),
        ("scene.yaml", SCENE.replace("front", "front-left"), "line 5: a sensor's name"),
        (
            "scene.yaml",
            SCENE.replace("columns", "colums"),
            'line 6: there is no key "colums" here. Did you mean columns',
        ),
    ],
)
def test_bad_input_is_refused_with_its_line_before_anything_is_written(cli, name, text, words, output):
    Path(name).write_text(text)
    assert f"{name}: {words}" in cli.error(*COMMAND, output)
    assert not Path(output).exists()


def test_a_rig_that_sees_nothing_is_reported(cli):
    Path("drive.tum").write_text("0 900 0 0 0 0 0 1\n")
    assert cli(*COMMAND, "out").stderr.count("saw nothing") == 2
