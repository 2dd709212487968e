"""Tokens for SASL's OAUTHBEARER, from a file or by OAuth's client credentials grant."""

import time
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec
from kafka.net.sasl.oauth import AbstractTokenProvider

from topictrace_connectors.options import Secret, is_web_address
from topictrace_core.errors import TopictraceError

PREFIX = "sasl_oauthbearer_"  # the names are those of Kafka's other clients
SETTINGS = "token_endpoint_url", "client_id", "client_secret", "scope", "extensions"


class _Grant(msgspec.Struct):
    access_token: str
    expires_in: float = 0


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """The client asks for a token at each connection, and again before a session expires."""

    def __init__(self, settings: dict[str, str]) -> None:
        self._settings, self._url = settings, settings.get("token_endpoint_url", "")
        self._token, self._renew_at = "", 0.0
        has_client = settings.keys() >= {"client_id", "client_secret"}
        if not (self._url.startswith("file:") or (is_web_address(self._url) and has_client)):
            raise TopictraceError(
                f"OAUTHBEARER needs --kafka {PREFIX}token_endpoint_url: either file:PATH, or an"
                f" https address with {PREFIX}client_id and {PREFIX}client_secret."
            )

    def token(self) -> str:
        try:
            if self._url.startswith("file:"):
                return Path(unquote(urlsplit(self._url).path)).read_text().strip()
            if time.monotonic() >= self._renew_at:
                grant = self._ask()
                self._token = grant.access_token
                self._renew_at = time.monotonic() + grant.expires_in / 2
            return self._token
        except (OSError, ValueError) as error:
            raise ConnectionError(f"no OAuth token could be had: {error}") from None

    def extensions(self) -> dict[str, str]:
        pairs = filter(None, self._settings.get("extensions", "").split(","))
        return dict(pair.strip().partition("=")[::2] for pair in pairs)

    def _ask(self) -> _Grant:
        from topictrace_connectors.web import request

        form = {"grant_type": "client_credentials"}
        if scope := self._settings.get("scope"):
            form["scope"] = scope
        client = self._settings["client_id"], self._settings["client_secret"]
        answer = request("POST", Secret(self._url), 5, read=2**20, data=form, auth=client)
        if answer.status != 200:
            raise ValueError(f"the token endpoint answered HTTP {answer.status}")
        return msgspec.json.decode(answer.body, type=_Grant, strict=False)
