"""The base of every group of settings: frozen, strict about its keys, clear in its errors."""

from collections.abc import Callable
from typing import Any, Self

import pydantic

from annealer.errors import InputError, suggestion

_PLAIN_WORDS = {
    "model_type": "should be a mapping of keys and values",
    "int_parsing_size": "should be below 1e18",
}


class Settings(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        frozen=True,
        extra="forbid",
        arbitrary_types_allowed=True,
        serialize_by_alias=True,
        defer_build=True,  # most plugins that are loaded are never used
    )

    def __init__(self, /, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except pydantic.ValidationError as error:
            raise self._explain(error) from None

    @pydantic.field_validator("*", mode="wrap")
    @classmethod
    def _true_is_no_number(cls, given: Any, validate: Callable[[Any], Any]) -> Any:
        value = validate(given)
        if isinstance(given, bool) and type(value) in (int, float):
            raise ValueError(f"should be a number, not {given}.")
        return value

    @classmethod
    def _title(cls) -> str:
        return f"'{cls.__name__.lower()}'"

    @classmethod
    def setting_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed, unvalidated, and without cached properties."""
        fields = {name: getattr(self, name) for name in type(self).model_fields} | changes
        copy = self.model_copy(update=changes)
        object.__setattr__(copy, "__dict__", fields)
        return copy

    @classmethod
    def _explain(cls, error: pydantic.ValidationError) -> InputError:
        # A misspelt key also shows up as a missing one, and is the better clue.
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        fault = faults[0]
        key, cause = fault["loc"], fault.get("ctx", {}).get("error")
        if fault["type"] == "extra_forbidden":
            hint = suggestion(key[-1], cls.setting_names())
            return InputError(f"is not a setting of {cls._title()}. {hint}", key=key)
        if fault["type"] == "missing":
            return InputError(f"is required by {cls._title()}.", key=key)
        if isinstance(cause, InputError):
            return cause if cause.file else InputError(cause.message, key=(*key, *cause.key))
        if cause is not None and fault["type"] == "value_error":
            return InputError(str(cause), key=key)
        if fault["type"] in _PLAIN_WORDS:
            return InputError(
                f"{_PLAIN_WORDS[fault['type']]}, not {fault['input']!r:.60}.", key=key
            )
        # In a union each member fails, under a label that means nothing to the user.
        key = (*key[:1], *(part for part in key[1:] if isinstance(part, int)))
        wanted = [
            f["msg"] for f in faults if f["loc"][:1] == key[:1] and f["input"] is fault["input"]
        ]
        text = " or ".join(dict.fromkeys(m.removeprefix("Input should be ") for m in wanted))
        verb = "should be " if fault["msg"].startswith("Input should be ") else ""
        text = text.replace(", unable to parse string as an integer", "")
        text = text.replace(", unable to parse string as a number", "")
        return InputError(f"{verb}{text}, not {fault['input']!r:.60}.", key=key)
