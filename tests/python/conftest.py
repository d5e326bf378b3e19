import json
import os
import subprocess
from pathlib import Path

import pytest

import scanlight as sl

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SCANLIGHT_BUILD_DIR", ROOT / "build"))


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCANLIGHT_CACHE", str(tmp_path / "cache"))


class RealData:
    """`data / name` is a path, or skips the test if the folder of real data lacks it."""

    folder = (ROOT / os.environ.get("SCANLIGHT_TEST_DATA", "../shared")).resolve() / "data"

    def __truediv__(self, name):
        if not (self.folder / name).exists():
            pytest.skip(f"SCANLIGHT_TEST_DATA has no data/{name}")
        return self.folder / name


@pytest.fixture(scope="session")
def data():
    return RealData()


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and sl.Scene().device != "cuda":
        pytest.skip("no GPU")
    return request.param


class CommandLine:
    path = BUILD / "bin/scanlight"

    def __call__(self, *words, status=0, **options):
        result = subprocess.run([self.path, *map(str, words)], capture_output=True, text=True, check=False, **options)
        assert result.returncode == status, result.stderr
        return result

    def error(self, *words, status=1, **options):
        message = self(*words, status=status, **options).stderr
        assert 1 <= len(message.splitlines()) <= 2, message
        return message

    def info(self, *words):
        return json.loads(self("info", *words, "--json").stdout)


@pytest.fixture
def cli():
    return CommandLine()
