"""The token of a dashboard on a network, and the cookie that a visitor gets for it."""

import secrets
from collections.abc import Mapping


class Access:
    """Secrets that last as long as the server."""

    def __init__(self, port: int) -> None:
        # Hexadecimal survives a double click, and being read aloud.
        self.token = secrets.token_hex(16)
        # Browsers share cookies among a host's ports, and two dashboards may be open.
        self.cookie_name = f"ratherthan_{port}"
        self.cookie_value = secrets.token_hex(32)

    def is_token(self, given: str) -> bool:
        return _same(given.strip(), self.token)

    def admits(self, cookies: Mapping[str, str]) -> bool:
        """Say whether a visitor has the cookie that the token earns."""
        return _same(cookies.get(self.cookie_name, ""), self.cookie_value)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
