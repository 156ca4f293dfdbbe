"""Who may ask, and what a browser may do with the answers."""

import re
import secrets

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nwdindex.web.replies import failure

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
]
# An answer to a POST is never cached and leads nowhere, and each header slows a count by 2%.
_PAGE_HEADERS = [*_HEADERS, (b"referrer-policy", b"same-origin"), (b"cache-control", b"no-store")]
_UNAUTHORIZED = "use the address that `nwdindex serve` printed, with its token"
_HOST = re.compile(r"(.*?)(?::([0-9]+))?")


class Guard:
    """Lets in those who address one of `hosts` and have the `token`. None lifts either rule.

    A site can point its own name at 127.0.0.1, but the browser then gives that name as the Host.
    Where the machine has names that we cannot know, the token keeps such a site out.
    """

    def __init__(self, app: ASGIApp, hosts: tuple[str, ...] | None, token: str | None) -> None:
        self._app, self._hosts, self._token = app, hosts, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        added = _HEADERS if scope["method"] == "POST" else _PAGE_HEADERS

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *added]
            await send(message)

        headers = dict(scope["headers"])
        host = headers.get(b"host", b"").decode("latin-1").lower()
        origin = headers.get(b"origin", b"").decode("latin-1").lower()
        name, port = parts.groups() if (parts := _HOST.fullmatch(host)) else ("", None)
        bearer = headers.get(b"authorization", b"").rpartition(b" ")[2]
        app = self._app
        if self._hosts is not None and name not in self._hosts:
            app = failure(403, f"this server answers only to {' and '.join(self._hosts)}")
        elif origin and origin not in (f"http://{host}", f"https://{host}"):
            app = failure(403, "this server answers no other site's pages")
        elif self._token is not None and not self._is_token(bearer):
            # Browsers do not tell ports apart when they keep cookies.
            cookie, request = f"nwdindex-{port or 80}", HTTPConnection(scope)
            if self._is_token(request.query_params.get("token", "").encode()):
                kept = f"{cookie}={self._token}; Path=/; HttpOnly; SameSite=Lax"
                added = [*added, (b"set-cookie", kept.encode())]
            elif not self._is_token(request.cookies.get(cookie, "").encode()):
                app = failure(401, _UNAUTHORIZED)
                added = [*added, (b"www-authenticate", b"Bearer")]
        await app(scope, receive, send_guarded)

    def _is_token(self, given: bytes) -> bool:
        return secrets.compare_digest(given, (self._token or "").encode())
