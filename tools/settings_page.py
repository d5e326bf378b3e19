"""Prints docs/settings.md from the library's table: ./run python tools/settings_page.py > docs/settings.md"""

from scanlight import _core

INTRODUCTION = """\
# Settings

Each setting has one name everywhere: `--pixel-error` on the command line, `pixel_error` in the scene file and in
Python, and `Settings::pixel_error` in C++. This page is made by `tools/settings_page.py`."""

GROUPS = [
    ("Picture", "Options of `render`, keys of a scene file, keywords and attributes of a `Scene`.", _core.Settings()),
    ("Camera", "Options of `render`, keys under `camera`, keywords of `Scene.compose`.", _core.Shot()),
    (
        "Objects",
        "Keys of an object, keywords of `Scene.add`. Those shared with the picture win over it.",
        _core.ObjectSettings(),
    ),
    ("Lights", "Keys of an item under `lights`, or in `Scene.lights`.", _core.Light()),
    ("Cells and portals", "Keys of an item under `cells` or `portals`, and likewise in a `Scene`.", _core.Portal()),
    ("Visible sets", "Options of `bake --visibility`, keywords of `Scene.bake_visibility`.", _core.ViewCells()),
    (
        "Lidar",
        "Options of `lidar`, keys of a sensor, keywords of `Lidar.load` and `Scene.scan`. "
        "A preset or file brings its own rate and ranges.",
        _core.LidarSettings(),
    ),
    ("Sensors", "Keys of an item under `sensors`, or in `Scene.sensors`.", _core.Sensor()),
    (
        "Trajectories",
        "Options of `simulate`, keys of an object, keywords of `Trajectory.load`.",
        _core.TrajectorySettings(),
    ),
    ("Runs", "Options of `simulate`, keywords of `Scene.simulate`.", _core.Simulation()),
    ("Levels of detail", "Options of `lod`, keywords of `lod` and `reduce`.", _core.LodSettings()),
    ("Proxies", "Options and keywords of `proxy`.", _core.ProxySettings()),
    ("Colliders", "Options of `collider` and `import --collider`, keywords of `collider`.", _core.ColliderSettings()),
    ("Viewer", "Options of `view`, keywords of `Scene.view`.", _core.ViewerSettings()),
    ("Reading", "Options of every command, keys of an object, keywords of `load`.", _core.LoadSettings()),
    ("Resources", "Options of every command, keywords of `Scene` and `load`.", _core.Resources()),
]


def main() -> None:
    print(INTRODUCTION)
    for title, where, group in GROUPS:
        print(f"\n## {title}\n\n{where}\n\n| Name | Value | Meaning |\n|---|---|---|")
        for setting in group.describe():
            form = setting.form.replace("|", r"\|")
            default = f" Default: {setting.value}." if setting.value else ""
            print(f"| `{setting.name}` | `{form}` | {setting.help}{default} |")


if __name__ == "__main__":
    main()
