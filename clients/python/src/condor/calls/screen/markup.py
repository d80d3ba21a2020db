"""Removes leaked reasoning, tool calls and chat-template tokens. Markdown code is quotation, and stays."""

import re
from collections.abc import Iterable

_REASONING_TAGS = ["think", "thinking", "thought", "reasoning", "scratchpad", "seed:think"]
_TOOL_TAGS = ["tool_call", "tool_calls", "tool_use", "function_call", "function_calls", "seed:tool_call"]

# Each opener, with what ends it. Without a closer it runs to the end.
_BLOCKS = {
    **{f"<{name}>": [f"</{name}>"] for tag in _REASONING_TAGS + _TOOL_TAGS for name in (tag, tag.upper())},
    "<tool_call id=": ["</tool_call>"],
    "<tool_call name=": ["</tool_call>"],
    "<invoke name=": ["</invoke>"],
    "<function=": ["</function>"],
    "[THINK]": ["[/THINK]"],
    "[TOOL_CALLS]": [],
    "◁think▷": ["◁/think▷"],
    "<|begin_of_thought|>": ["<|end_of_thought|>"],
    "<|channel|>analysis": ["<|end|>", "<|call|>"],
    "<|channel|>commentary": ["<|end|>", "<|call|>"],
    "<|channel>thought": ["<channel|>"],
    "<|tool_call>": ["<tool_call|>"],
    "<|python_tag|>": ["<|eom_id|>", "<|eot_id|>"],
    "<|tool_calls_section_begin|>": ["<|tool_calls_section_end|>"],
    "<\uff5ctool▁calls▁begin\uff5c>": ["<\uff5ctool▁calls▁end\uff5c>"],
}
# Dropped where they stand alone, as is a closer.
_TOKENS = [
    *["<|start|>assistant", "<|channel|>final<|message|>", "<|return|>"],
    *["<|im_start|>", "<|im_end|>", "<|endoftext|>", "<start_of_turn>", "<end_of_turn>"],
]


def _any_of(markers: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(markers, key=len, reverse=True))) or "(?!)")


_MARKERS = [*_BLOCKS, *(closer for closers in _BLOCKS.values() for closer in closers), *_TOKENS]
_BEGINNINGS = tuple({marker[:length] for marker in _MARKERS for length in range(1, len(marker))})
_CLOSERS = {opener: _any_of(closers) for opener, closers in _BLOCKS.items()}
_IN_PROSE = _any_of([*_MARKERS, "`", "``", "```", "````"])
_IN_CODE = re.compile(r"`{1,4}|\n")
_BLANKS = re.compile(r"[ \t\r\n]*")
_IN_SENTENCE = re.compile(r"""(\S |["'(])\Z""")
_SENTENCE_GOES_ON = re.compile(r"""[ .,;:?"')]|\Z""")
_TAIL_LENGTH = 32


def remove_markup(text: str, mentioned: frozenset[str] = frozenset()) -> str:
    kept: list[str] = []
    tail, at = "\n", 0

    def keep(part: str) -> None:
        nonlocal tail
        kept.append(part)
        tail = (tail + part)[-_TAIL_LENGTH:]

    while match := _IN_PROSE.search(text, at):
        keep(text[at : match.start()])
        marker, at = match[0], match.end()
        if marker.startswith("`") or marker in mentioned:
            at = at if marker in mentioned else _end_of_code(text, at, marker)
            keep(text[match.start() : at])
            continue
        if marker in _CLOSERS:
            closer = _CLOSERS[marker].search(text, at)
            if closer is None:
                # "Put it in a <think> tag" opens nothing: the opener stands in a sentence and is never closed.
                is_mention = _IN_SENTENCE.search(tail) and _SENTENCE_GOES_ON.match(text, at)
                return "".join(kept) + (marker + remove_markup(text[at:], mentioned | {marker}) if is_mention else "")
            at = closer.end()
        if tail.rstrip(" \t").endswith("\n") and (blanks := _BLANKS.match(text, at)):
            at = blanks.end()
        # The two sides of a removal must not join into new markup.
        if tail.endswith(_BEGINNINGS):
            keep("\n")
    return "".join(kept) + text[at:]


def _end_of_code(text: str, at: int, opener: str) -> int:
    for match in _IN_CODE.finditer(text, at):
        if len(match[0]) >= len(opener) if len(opener) >= 3 else match[0] in (opener, "\n"):
            return match.end()
    return len(text)
