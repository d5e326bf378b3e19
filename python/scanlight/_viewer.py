"""A scene in a browser."""

import atexit
import html
import threading
from contextlib import suppress
from typing import Self

from scanlight import _core

_serving: set["Viewer"] = set()


class Viewer:
    """Serves a scene in the background until it is closed, or Python ends. In a notebook it displays as its page."""

    def __init__(self, core: _core.Viewer) -> None:
        self._core = core
        self._closed = threading.Event()
        _serving.add(self)

    @property
    def url(self) -> str:
        """Whoever has it can see and edit the scene."""
        return self._core.url()

    @property
    def port(self) -> int:
        return self._core.port()

    def wait(self) -> None:
        """Returns after Ctrl-C, which closes the viewer, or once another thread has closed it."""
        with suppress(KeyboardInterrupt):
            self._closed.wait()
        self.close()

    def close(self) -> None:
        self._core.close()
        self._closed.set()
        _serving.discard(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<scanlight.Viewer {'that is closed' if self._closed.is_set() else 'at ' + self.url}>"

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 600px; border: 0"
        return (
            f'<iframe src="{html.escape(self.url)}" title="scanlight" allow="clipboard-write" style="{style}"></iframe>'
        )


@atexit.register
def _close_all() -> None:
    for viewer in list(_serving):
        viewer.close()
