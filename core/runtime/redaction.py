"""Takes passwords and signatures out of what is shown."""

import re

_SECRETS = re.compile(
    r"""
    (?<=://)[^/@\s]+@                                      # user and password in a URL
    | \?[\w.%-]+=[^\s”'")]*                                # a signed URL's query
    | \|credential:[^\s”]*
    | \s(?:password|pwd|authcfg)=(?:'[^']*'|[^\s”]*)
    """,
    re.IGNORECASE | re.VERBOSE,
)


def without_secrets(text: str) -> str:
    """A source, or a message that quotes one, fit for a log or a report."""
    return _SECRETS.sub("", text)
