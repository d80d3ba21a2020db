"""Screens a model's whole reply: removes leaked markup, escapes forged data fences and redacts secrets."""

import re

from condor.calls.screen.markup import remove_markup
from condor.calls.screen.secrets import redact_secrets
from condor.values import Json

_DATA_TAG = re.compile(r"<(?=(\s{0,8}(/\s{0,8})?data(?!(?a:[\w:.-]))([^<>]{0,200})(>?)))", re.IGNORECASE)
_FENCE_ATTRIBUTE = re.compile(r"\s(step|input)\s*=", re.IGNORECASE)


def screen_text(text: str) -> str:
    # Removal comes first, because it can join the halves of a fence or a secret.
    return redact_secrets(_escape_forged_fences(remove_markup(text)))


def screen_json(value: Json) -> Json:
    """Screens each string, keys included."""
    if isinstance(value, dict):
        return {screen_text(key): screen_json(member) for key, member in value.items()}
    if isinstance(value, list):
        return [screen_json(item) for item in value]
    return screen_text(value) if isinstance(value, str) else value


def drop_unopened_reasoning(reply: str) -> str:
    """Some chat templates write the `<think>` themselves, so that a reply has only the closer."""
    before, _, after = reply.partition("</think>")
    is_quoted = before.count("`") % 2 == 1
    return after.lstrip() if after.startswith(("\n", "\r\n")) and not is_quoted and "<think>" not in before else reply


def _escape_forged_fences(text: str) -> str:
    """A `data` element of the text's own XML or HTML stays."""
    own_elements = 0

    def escape(match: re.Match[str]) -> str:
        nonlocal own_elements
        tag, slash, attributes, closed = match.groups()
        if own_elements == 0 if slash else _FENCE_ATTRIBUTE.search(attributes):
            return "&lt;"
        if slash:
            own_elements -= 1
        elif closed and not tag[0].isspace() and not tag.endswith("/>"):
            own_elements += 1
        return "<"

    return _DATA_TAG.sub(escape, text)
