"""Replaces API keys, tokens, private keys and passwords in URLs with `[REDACTED]`, in code as well."""

import re

_WINDOW = 256
_KEY = r"[\w-]"
_PEM_LABELS = [f"{kind}PRIVATE KEY" for kind in ("", "RSA ", "EC ", "DSA ", "OPENSSH ", "ENCRYPTED ")]

# Only credentials that announce themselves: what one starts with, the characters that may follow, and the shape that
# makes those a secret. A shape's first group is kept.
_KINDS = [
    (["sk-"], _KEY, r"()sk-((proj|ant|or|svcacct|admin|live|test)-[\w-]{16}|\w{20})[\w-]*"),
    (["sk_live_", "sk_test_", "rk_live_", "whsec_"], r"\w", r"()\w{24,}"),
    (["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], r"\w", r"()\w{30,}"),
    (["hf_", "npm_", "gsk_", "xai-"], r"\w", r"()[a-z]+[_-][A-Za-z\d]{30,}"),
    (["glpat-", "xoxb-", "xoxp-", "xoxa-", "xapp-"], _KEY, r"()[\w-]{24,}"),
    (["AIza", "ya29.", "pypi-AgE"], _KEY, r"()[\w.-]{35,}"),
    (["AKIA", "ASIA"], r"\w", r"()[A-Z\d]{20}\Z"),
    (
        ["aws_secret_access_key", "AWS_SECRET_ACCESS_KEY", "SecretAccessKey"],
        r"""[\w/+=:"' ]""",
        r"""(\w+[=:"' ]{1,6})[A-Za-z\d/+]{40}""",
    ),
    (["eyJhbGci", "eyJ0eXAi", "eyJraWQi"], r"[\w.-]", r"()[\w-]+(\.[\w.-]*[\w-]|[\w-]{200})"),
    (["Bearer "], r"[\w.~+/=-]", r"(Bearer )(?=\S*\d|\S*[a-z][A-Z])\S{19,}[\w=]"),
    (
        [f"-----BEGIN {label}-----" for label in (*_PEM_LABELS, "PGP PRIVATE KEY BLOCK")],
        r"[A-Za-z\d+/=\\ \r\n]",
        r"(-----[A-Z ]+-----\s*)[^\s]{16}[^-]*",
    ),
    (["://"], r"(?u:[^\s/])", r"""(://[^:@]*:)(?![$<{%*]|(pass|password|secret)@)[^@"',]+(?=@)"""),
]
_BY_START = {
    start: (re.compile(f"{characters}*", re.ASCII), re.compile(shape, re.ASCII))
    for starts, characters, shape in _KINDS
    for start in starts
}
_STARTS = re.compile("|".join(map(re.escape, _BY_START)))
# The letter of an escape such as \n does not begin a word.
_INSIDE_WORD = re.compile(r"(?<=[A-Za-z0-9])(?<!\\[nrt])[A-Za-z]")


def redact_secrets(text: str) -> str:
    kept: list[str] = []
    copied = at = 0
    while start := _STARTS.search(text, at):
        at = start.start() + 1
        run, shape = _BY_START[start[0]]
        end = _end_of_run(run, text, start.end(), start.end() + _WINDOW)
        secret = None if _INSIDE_WORD.match(text, start.start()) else shape.match(text, start.start(), end)
        if secret:
            kept += [text[copied : start.start()], secret[1], "[REDACTED]"]
            # A shape may leave a closing full stop or two, which in a full window are still inside the secret.
            overflows = end == start.end() + _WINDOW and end - secret.end() <= 2
            copied = at = _end_of_run(run, text, secret.end(), len(text)) if overflows else secret.end()
    return "".join(kept) + text[copied:]


def _end_of_run(run: re.Pattern[str], text: str, start: int, limit: int) -> int:
    match = run.match(text, start, limit)
    return match.end() if match else start
