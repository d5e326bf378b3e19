"""What needs no browser; viewer/tests has the rest."""

import io
import socket
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
from PIL import Image
from samples import hills

import scanlight as sl


def test_a_viewer_serves_until_it_is_closed(capsys):
    with sl.Scene().view(browser=False) as viewer:
        assert capsys.readouterr().out == viewer.url + "\n"
        assert b"<canvas" in build_opener(ProxyHandler({})).open(viewer.url).read()
        assert f'<iframe src="{viewer.url}"' in viewer._repr_html_()
        with pytest.raises(sl.Error, match="port is taken"):
            sl.Scene().view(browser=False, port=viewer.port)
    viewer.wait()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", viewer.port))
    with pytest.raises(sl.UsageError, match="Did you mean port"):
        sl.Scene().view(prot=1)


def test_a_frame_displays_in_a_notebook(device):
    scene = sl.Scene(device=device)
    scene.add(sl.Points(*hills(500)))
    view = scene.compose(size=(40, 30))
    frame = scene.render(*view)
    assert np.array_equal(Image.open(io.BytesIO(frame._repr_png_())), frame.color)
    assert scene.render(*view, color=None)._repr_png_() is None
