import csv

import numpy as np
import pytest
from samples import psnr

import scanlight as sl

FOOT, SURVEY_FOOT = 0.3048, 1200 / 3937
METRES_PER_UNIT = {
    "points/autzen_trim.laz": FOOT,
    "points/formats/las_1.4_6_evlr.las": SURVEY_FOOT,
    "points/formats/paged_hierarchy.copc.laz": (1, 1, SURVEY_FOOT),
    "meshes/formats/spider.fbx": 0.01,
}
OTHER_BOUNDS = {
    # The manifest's are in degrees; these are PDAL's in UTM zone 17N.
    "points/formats/test_epsg_4326.las": [(289813.959, 4320978.490, 170.58), (289822.618, 4320978.721, 170.76)],
    # The manifest's are before the node's transform.
    "splats/formats/one_splat_spz.glb": [(1, 3, -2), (1, 3, -2)],
    # The manifest's include lines, which are no surface.
    "meshes/hotel_room.glb": [(6791.5, -66.1975, -11129.1992), (13274.5, 2130.7402, -1134.3197)],
}
# Half of these records are flagged as having a direction but no range.
OTHER_COUNTS = {"points/formats/tiny_spherical.e57": 180}


def manifest_rows(data):
    with (data / "MANIFEST.tsv").open() as file:
        for path, _, _, _, kind, count, low, high, *_ in list(csv.reader(file, delimiter="\t"))[1:]:
            if kind.startswith(("points", "splats", "mesh")) or path.endswith("points3D.txt"):
                bounds = np.array([low.split(), high.split()], float) * METRES_PER_UNIT.get(path, 1)
                yield path, OTHER_COUNTS.get(path, int(count)), OTHER_BOUNDS.get(path, bounds)


def test_every_file_opens_with_its_count_and_bounds(data):
    wrong = []
    for path, count, bounds in manifest_rows(data):
        if not (data.folder / path).exists():
            continue
        info = sl.load(data / path, lod_limit=0).info
        if info.count != count or (count and not np.allclose([info.min, info.max], bounds, rtol=0, atol=6e-4)):
            wrong.append((path, info.count, info.min, info.max, info.notes))
    assert wrong == []


@pytest.mark.parametrize(
    ("name", "sh_degree", "least_db"),
    [
        ("balloons.compressed.ply", 3, 38),
        ("balloons_v3.spz", 3, 50),
        ("balloons_v4.spz", 3, 50),
        ("balloons.sog", 3, 33),
        ("balloons.glb", 3, 50),
        ("balloons.splat", 0, 25),
        ("balloons_level0.ksplat", 0, 25),
        ("balloons_level2.ksplat", 2, 25),
    ],
)
def test_the_balloons_look_the_same_in_every_format(data, name, sh_degree, least_db):
    def render(name):
        scene = sl.Scene(up="-y", background=(0, 0, 0))
        scene.add(sl.load(data / f"splats/formats/{name}"))
        return scene.render(
            sl.Camera.pinhole(480, 270, 20), sl.look_at((0.15, -0.3, -0.22), (0.007, -0.12, 0.03), "-y")
        ).color

    assert f"sh_degree_{sh_degree}" in sl.info(data / f"splats/formats/{name}").attributes
    assert psnr(render(name), render("balloons.ply")) > least_db


def test_inputs_in_different_coordinate_systems_are_refused_by_name_or_reprojected(cli, data):
    inputs = data / "points/formats/test_epsg_4326.las", data / "points/formats/las_1.4_8.laz"
    for command in (["render", "-o", "a.png"], ["import", "-o", "a.scan"]):
        message = cli.error(*command, *inputs)
        assert "UTM zone 17N" in message
        assert "Lambert-93" in message
    cli("import", *inputs, "--crs", "EPSG:2154", "-o", "a.scan")
    assert "Lambert-93" in cli.info("a.scan")["crs"]
