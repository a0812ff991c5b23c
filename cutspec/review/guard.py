"""Lets only the page itself talk to its server."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
SAFE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_own(method: str, path: str, headers: Headers) -> bool:
    """The host's name keeps out a site whose name was pointed at this machine. Its port is left free for tunnels."""
    host = headers.get("host", "")
    if host.partition(":")[0] not in (LOOPBACK, "localhost") or not (host.partition(":")[2] or "0").isdecimal():
        return False
    if "origin" in headers:
        return headers["origin"] == f"http://{host}"
    if method not in ("GET", "HEAD"):
        return False
    followed_link = path == "/" and headers.get("sec-fetch-dest") == "document"
    return followed_link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")


class Guard:
    """Wraps an app: it refuses requests that are not the page's own, and adds `SAFE_HEADERS` to every answer."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(SAFE_HEADERS)
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        own = is_own(scope["method"], scope["path"], Headers(scope=scope))
        app = self.app if own else PlainTextResponse("Only the review page itself may ask this.", 403)
        await app(scope, receive, send_safely)
