"""The list of plugins that `annealer plugins` prints."""

import textwrap
from typing import Any

from pydantic.fields import FieldInfo

from annealer.config.fields import AUTO
from annealer.errors import InputError, suggestion
from annealer.plugins.plugin import Plugin
from annealer.plugins.registry import list_plugins
from annealer.result.store import to_json

_HEADINGS = {"problem": "Problems", "schedule": "Schedules", "acceptance": "Acceptance rules"}


def catalogue(name: str | None = None) -> dict[str, list[dict[str, Any]]]:
    offers = list_plugins()
    plugins = [_entry(plugin, offer.origin) for offer in offers for plugin in offer.plugins]
    chosen = [entry for entry in plugins if name in (None, entry["name"])]
    if not chosen:
        names = (entry["name"] for entry in plugins)
        raise InputError(f"No plugin is named '{name}'. {suggestion(name, names)}")
    return {
        "plugins": sorted(chosen, key=lambda entry: entry["name"]),
        "broken": [{"origin": o.origin, "error": o.error} for o in offers if o.error],
    }


def _entry(plugin: type[Plugin], origin: str) -> dict[str, Any]:
    return {
        "kind": plugin.kind,
        "name": plugin.name,
        "origin": origin,
        "summary": (plugin.__doc__ or "").strip().partition("\n")[0],
        "settings": {f.alias or name: _setting(f) for name, f in plugin.model_fields.items()},
    }


def _setting(field: FieldInfo) -> dict[str, Any]:
    default = None if field.is_required() or field.default_factory else field.default
    return {
        "required": field.is_required(),
        "default": "auto" if default is AUTO else default,
        "description": field.description or "",
    }


def catalogue_text(listed: dict[str, list[dict[str, Any]]], detailed: bool) -> str:
    lines = []
    for kind, heading in _HEADINGS.items():
        if entries := [entry for entry in listed["plugins"] if entry["kind"] == kind]:
            lines += [heading, *(line for e in entries for line in _lines(e, detailed)), ""]
    if listed["broken"]:
        lines += ["Broken", *(f"  {b['origin']}: {b['error']}" for b in listed["broken"]), ""]
    if not detailed:
        lines.append("`annealer plugins NAME` describes a plugin's settings.")
    return "\n".join(lines).rstrip()


def _lines(entry: dict[str, Any], detailed: bool) -> list[str]:
    keys = {
        _key(key, setting): setting["description"] for key, setting in entry["settings"].items()
    }
    details = [f"from {entry['origin']}"]
    if detailed:
        width = max(map(len, keys), default=0)
        details += [f"{key:<{width}}  {description}".rstrip() for key, description in keys.items()]
    elif keys:
        details += textwrap.wrap("settings: " + ", ".join(keys), 84, subsequent_indent="  ")
    return [f"  {entry['name']:<13} {entry['summary']}", *(" " * 16 + line for line in details)]


def _key(key: str, setting: dict[str, Any]) -> str:
    if setting["required"]:
        return f"{key} (required)"
    default = setting["default"]
    if default is None:
        return key
    return f"{key}={default if isinstance(default, str) else to_json(default)}"
