"""Lamps, the sun and the weather, as users reach them."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest
from samples import picture

import scanlight as sl

MAP = sl.Camera.orthographic(65, 65, 4)
FLOOR = np.array([[-2, 0, 2], [2, 0, 2], [2, 0, -2], [-2, 0, 2], [2, 0, -2], [-2, 0, -2]], "<f4")


@pytest.fixture
def room():
    """A white floor, and a lamp 2 m above it that makes its middle just white."""
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 4 * np.pi, "spot": {}}]}},
        "buffers": [{"byteLength": 72, "uri": "data:;base64," + base64.b64encode(FLOOR.tobytes()).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "nodes": [
            {"mesh": 0},
            {
                "translation": [0, 2, 0],
                "rotation": [-(0.5**0.5), 0, 0, 0.5**0.5],
                "extensions": {"KHR_lights_punctual": {"light": 0}},
            },
        ],
        "scenes": [{"nodes": [0, 1]}],
    }
    Path("room.gltf").write_text(json.dumps(document))
    return "room.gltf"


def middle(scene, **settings):
    return np.asarray(scene.render(MAP, sl.look_at((5, 5, 9), (5, 5, 0)), color="linear", **settings).color)[32, 32]


def placed(room, **settings):
    scene = sl.Scene(up="z")
    scene.add(sl.load(room), position=(5, 5, 0), **settings)
    return scene


def test_a_gltf_lamp_goes_with_its_object_and_can_be_dimmed(room, cli):
    assert middle(placed(room), sun=None, sky=0) == pytest.approx([1] * 3, abs=0.02)
    assert middle(placed(room, light_scale=0.25), sun=None, sky=0) == pytest.approx([0.25] * 3, abs=0.01)
    cli("import", room, "-o", "room.scan")
    assert np.array_equal(middle(placed("room.scan")), middle(placed(room)))
    assert sl.info(room).notes == []


def test_a_scene_file_gives_lamps_normals_and_labels(room, cli):
    Path("a.yaml").write_text(
        "up: z\nsun: none\nsky: 0\nobjects: [{file: room.gltf, light_scale: 0, label: 300}]\n"
        "lights: [{position: [0, 0, 1], color: [1, 0.5, 0], intensity: 3.1416}]\n"
        "camera: {size: [65, 65], eye: [0, 0, 9], target: [0, 0, 0]}\n"
    )
    cli("render", "a.yaml", "-o", "a.npy", "--normals", "n.npy", "--labels", "l.png", "--filled", "f.png")
    assert np.load("a.npy")[32, 32] == pytest.approx([1, 0.5, 0], abs=0.02)
    assert np.load("n.npy")[32, 32] == pytest.approx([0, 0, 1], abs=1e-3)
    assert (picture("l.png")[32, 32], picture("l.png")[0, 0]) == (300, 0)
    assert not picture("f.png").any()


def test_a_time_and_place_set_the_sun(room):
    scene = placed(room, light_scale=0)
    noon = middle(scene, time="2026-06-21T12:02Z", location=(51.48, 0))
    assert noon == pytest.approx(middle(scene, sun=(180, 61.96)), abs=0.002)
    assert middle(scene, time="2026-06-21T12:02+12:00", location=(51.48, 0)).max() < 0.1 * noon.min()


def test_cloud_takes_the_shadows_away(room):
    scene = placed(room, light_scale=0)
    roofed = placed(room, light_scale=0)
    roofed.add(sl.load(room), position=(5, 5, 1), light_scale=0, visible_to="shadow")
    assert middle(roofed)[0] < 0.5 * middle(scene)[0]
    assert middle(roofed, overcast=1) == pytest.approx(middle(scene, overcast=1))
