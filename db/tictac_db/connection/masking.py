"""Showing the address of a database or broker, and what its driver says, without any credential.

A mistyped address can have its password anywhere, even in the place of the user's name. So nothing is
searched for a password: only the parts that are plainly something else are shown.
"""

import re
from urllib.parse import unquote

MASK = "***"

_SCHEME = re.compile(r"[\w+]++://")
_SERVER = r"(?>\[[0-9a-fA-F:.]++\]|[\w.-]++)(?::[0-9]{1,5})?"
_PLACE = re.compile(rf"(?>{_SERVER},?+)*+(?:/[\w./-]*+)?(?=\?|$)")
_SQLITE_FILE = re.compile(r"/(?:file:)?(?:[A-Z]:)?[^:=?]*+(?=\?|$)")
_PLAIN_OPTION = re.compile(
    r"(host|port|dbname|db|master_name|mode|sslmode|sslrootcert|ssl_ca_certs)=[\w.,:/-]*"
)
_OPTION_NAME = re.compile(r"[a-z_]+(?==)")
_PASSWORD_OPTION = re.compile(r"(?:password|passwd|pass|pwd)\s*+=", re.IGNORECASE)
_QUOTED = re.compile(r"""(["'`])(.+?)\1(?!\w)""")


def masked(address: str) -> str:
    """The address with its scheme, servers, path and the names of its options, and `***` for the rest."""
    return ";".join(map(_masked, re.split(";(?=sentinel://)", address)))


def masked_message(message: str, address: str) -> str:
    """A driver's message, less whatever it quotes of the address that `masked` does not show."""
    whole, shown = f"{address} {unquote(address)}".lower(), masked(address).lower()

    def replacement(quoted: re.Match[str]) -> str:
        text = quoted[2].lower()
        is_hidden = text in whole and text not in shown
        return f"{quoted[1]}{MASK}{quoted[1]}" if is_hidden else quoted[0]

    return _QUOTED.sub(replacement, message)


def _masked(address: str) -> str:
    if not (scheme := _SCHEME.match(address)):
        return MASK
    rest = address[scheme.end() :]
    if scheme[0].startswith("sqlite") and (file := _SQLITE_FILE.match(rest)):
        return scheme[0] + file[0] + _masked_options(rest[file.end() :])
    login, at, rest = rest.rpartition("@")
    # After a `?`, the `@` may belong to a password among the options.
    if "?" in login or _PASSWORD_OPTION.search(login) or not (place := _PLACE.match(rest)):
        return scheme[0] + MASK
    return scheme[0] + (at and f"{MASK}@") + place[0] + _masked_options(rest[place.end() :])


def _masked_options(query: str) -> str:
    shown = []
    for option in query[1:].split("&") if query else ():
        name = _OPTION_NAME.match(option)
        shown.append(option if _PLAIN_OPTION.fullmatch(option) else f"{name[0]}={MASK}" if name else MASK)
        if not name or _PASSWORD_OPTION.search(option):
            break  # what follows an `&` may be more of the password
    return query[:1] + "&".join(shown)
