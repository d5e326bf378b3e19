import re
import subprocess
import sys
from pathlib import Path

import pytest
from samples import hills, picture, splat_arrays, write_ply, write_pyramid

import scanlight as sl

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.skipif(not (ROOT / "docs").is_dir(), reason="the docs are not here")


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture
def _files_of_the_examples():
    sl.Scene(write_ply("hills.ply", *hills(3000))).export("street.laz")
    sl.Scene(write_pyramid("car.obj")).export("car.glb")
    splats = sl.Scene()
    splats.add(sl.Splats(**splat_arrays(50)))
    splats.export("shop.spz")


def test_the_settings_page_is_current():
    made = subprocess.run([sys.executable, ROOT / "tools/settings_page.py"], check=True, capture_output=True, text=True)
    assert made.stdout == (ROOT / "docs/settings.md").read_text()


@pytest.mark.usefixtures("_files_of_the_examples")
@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/splats.md", "docs/visibility.md", "docs/relighting.md"]
)
def test_python_examples_run(page):
    exec("\n".join(blocks(page, "python")), {})
    assert picture("view.png").shape == (1080, 1920, 3)


@pytest.mark.usefixtures("_files_of_the_examples")
def test_the_example_scene_renders(cli):
    Path("scene.yaml").write_text(blocks("docs/scene-file.md", "yaml")[0])
    cli("render", "scene.yaml", "-o", "view.png")
    assert picture("view.png").shape == (720, 1280, 3)


@pytest.mark.usefixtures("_files_of_the_examples")
@pytest.mark.parametrize("page", ["docs/lidar.md", "docs/cameras.md", "docs/viewer.md"])
def test_single_examples_run(page):
    (example,) = blocks(page, "python")
    exec(example, {})


@pytest.mark.usefixtures("_files_of_the_examples")
def test_the_examples_of_occluders_and_cells_render(cli):
    for example in blocks("docs/visibility.md", "yaml"):
        Path("scene.yaml").write_text(example)
        cli("render", "scene.yaml", "-o", "view.png", "--size", "64x48")
        assert picture("view.png").shape == (48, 64, 3)


@pytest.mark.usefixtures("_files_of_the_examples")
def test_the_example_rig_drives(cli):
    Path("scene.yaml").write_text(blocks("docs/simulate.md", "yaml")[0])
    for name in ("drive.csv", "car.csv"):
        Path(name).write_text(blocks("docs/simulate.md", "csv")[0])
    assert (
        "4 pictures and 1 sweeps"
        in cli("simulate", "scene.yaml", "--trajectory", "drive.csv", "-o", "drive.mcap").stdout
    )


@pytest.mark.usefixtures("_files_of_the_examples")
def test_the_examples_of_the_mesh_tools_run():
    exec(blocks("docs/mesh-tools.md", "python")[0], {})
    Path("scene.yaml").write_text(blocks("docs/mesh-tools.md", "yaml")[0])
    assert [item.asset.info.kind for item in sl.Scene("scene.yaml").objects] == ["points", "mesh"]


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page}: {target}"
