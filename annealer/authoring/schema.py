"""`schema`: a JSON Schema of run files, with the plugins that are installed."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from annealer.config.fields import AUTO
from annealer.config.run import RunSettings
from annealer.config.settings import Settings
from annealer.convergence.converge import ConvergeSettings
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.plugin import Plugin
from annealer.plugins.problem import Problem
from annealer.plugins.registry import named
from annealer.plugins.schedule import Schedule
from annealer.sampling.settings import SampleSettings
from annealer.study.settings import StudySettings

Schema = dict[str, Any]

FILE_MODELS: list[type[Settings]] = [RunSettings, SampleSettings, StudySettings, ConvergeSettings]


class _Generator(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        return {}  # a Python object, of which an editor can know nothing

    def get_default_value(self, schema: Any) -> Any:
        default = super().get_default_value(schema)
        return "auto" if default is AUTO else default

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema() -> Schema:
    """The keys that `solve`, `sample`, `compare` and `converge` read, for completion in editors."""
    kinds: tuple[type[Plugin], ...] = (Problem, Schedule, Acceptance)
    plugins = {kind: [p for same in named(kind).values() for p in same] for kind in kinds}
    models: list[type[Settings]] = [
        *FILE_MODELS,
        *(plugin for kind in kinds for plugin in plugins[kind]),
    ]
    references, shared = models_json_schema(
        [(model, "validation") for model in models], schema_generator=_Generator
    )
    definitions = shared["$defs"]
    names = {model: ref["$ref"].rpartition("/")[2] for (model, _), ref in references.items()}

    keys: Schema = {}
    for model in FILE_MODELS:
        for key, value in definitions.pop(names[model])["properties"].items():
            keys[key] = _either(keys[key], value) if key in keys else value
    for kind in kinds:
        field = RunSettings.model_fields[kind.kind]
        default = None if field.is_required() else _default(kind.kind)
        keys[kind.kind] = _choice({p: definitions[names[p]] for p in plugins[kind]}, default)
    return {
        "$schema": _Generator.schema_dialect,
        "title": "annealer run file",
        "type": "object",
        "properties": keys,
        "required": ["problem"],
        "additionalProperties": False,
        "$defs": definitions,
    }


def _default(key: str) -> str:
    """The name of the plugin that a run file gets when it gives no `type`."""
    adapter = TypeAdapter(RunSettings.model_fields[key].rebuild_annotation())
    return str(adapter.validate_python({}).name)


def _either(first: Schema, second: Schema) -> Schema:
    """For a key that two commands limit differently."""
    if first == second:
        return first
    return {"description": first.get("description", ""), "anyOf": [first, second]}


def _choice(plugins: dict[type[Plugin], Schema], default: str | None) -> Schema:
    """A plugin's name alone, or a mapping of its `type` and settings."""
    forms = []
    for plugin, settings in plugins.items():
        name = {"const": plugin.name, "description": settings.get("description", "")}
        required = settings.get("required", [])
        if not required:
            forms.append(name)
        forms.append(
            settings
            | {
                "title": plugin.name,
                "properties": {"type": name} | settings["properties"],
                "required": required if plugin.name == default else ["type", *required],
            }
        )
    return {"anyOf": forms}
