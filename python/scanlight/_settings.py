"""Keyword arguments and attributes as settings. Names, ranges and defaults come from the library's one table."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from scanlight import _core

if TYPE_CHECKING:
    from scanlight._core import _Group


_TABLES: dict[type[_Group], dict[str, _core.SettingInfo]] = {}


def _table(group: type[_Group]) -> dict[str, _core.SettingInfo]:
    if group not in _TABLES:
        _TABLES[group] = {setting.name: setting for setting in group().describe()}
    return _TABLES[group]


def _to_text(value: object, setting: _core.SettingInfo) -> str:
    """The value as it would be typed on the command line. None restores the default, but switches the sun off."""
    if value is None:
        return "none" if setting.form.endswith("|none") else ""
    if isinstance(value, Mapping):
        parts = setting.form.partition("|")[0].lower().split(",")
        if sorted(value) != sorted(parts):
            raise _core.UsageError(f"{setting.name} needs the keys {', '.join(parts)}.")
        value = [value[part] for part in parts]
    if isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0:
        items = [_to_text(item, setting) for item in value]
        return ("\n" if setting.is_list else ",").join(items) if items else _to_text(None, setting)
    return str(value)


def _from_text(setting: _core.SettingInfo) -> Any:
    if setting.is_list:
        return setting.value.splitlines()
    if setting.value in ("", "none"):
        return None
    if setting.form == "on|off":
        return setting.value == "on"
    if setting.form == "FILE":
        return setting.value
    try:
        numbers = tuple(float(part) if "." in part or "e" in part else int(part) for part in setting.value.split(","))
    except ValueError:
        return setting.value
    return numbers if len(numbers) > 1 else numbers[0]


def as_dict(group: _Group) -> dict[str, Any]:
    return {setting.name: _from_text(setting) for setting in group.describe()}


def _unknown(name: str, groups: Iterable[type[_Group]]) -> str:
    known = [known for group in groups for known in _table(group)]
    return f"there is no setting {name!r}. Did you mean {_core.nearest_name(name, known)}?"


def apply(values: Mapping[str, object], *groups: _Group) -> None:
    """Sets each value in the first group that has its name."""
    for name, value in values.items():
        group = next((group for group in groups if name in _table(type(group))), None)
        if group is None:
            raise _core.UsageError(_unknown(name, map(type, groups)))
        group.set(name, _to_text(value, _table(type(group))[name]))


def groups[Group: _Group](kind: type[Group], items: Iterable[Mapping[str, object]]) -> list[Group]:
    made = []
    for settings in items:
        made.append(kind())
        apply(settings, made[-1])
    return made


class SettingsAsAttributes(ABC):
    """Makes a group of settings readable and writable as attributes."""

    __slots__ = ()

    @abstractmethod
    def _read(self) -> _Group: ...

    @abstractmethod
    def _write(self, group: Any) -> None: ...

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        group = self._read()
        if name not in _table(type(group)):
            raise AttributeError(_unknown(name, [type(group)]))
        return as_dict(group)[name]

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(type(self), name):
            object.__setattr__(self, name, value)
            return
        group = self._read()
        apply({name: value}, group)
        self._write(group)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_table(type(self._read()))]
