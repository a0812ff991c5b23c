"""One question to an OpenAI-compatible server: cached, checked, and asked again a bounded number of times."""

import base64
import io
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, TypeVar
from urllib.parse import urlsplit

from PIL import Image
from pydantic import BaseModel, ValidationError

from cutspec.dsl.diagnostics import error
from cutspec.runtime.draft.phrases import one_line
from cutspec.runtime.files import cache_folder, digest, write_text

T = TypeVar("T")

ATTEMPTS = 3
"""At a usable reply. Within each, the `openai` client retries time-outs, rate limits and server errors."""
RETRIES = 2
PATIENCE = 2
"""After this many failures in a row, a step is not asked again; after as many silences, no step is."""
HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
ABOUT_PICTURES = re.compile(r"image|pixel|resolution|too large|context", re.IGNORECASE)


class Unanswered(Exception):
    """No usable reply came. Without a message, that has been reported already."""


class Client:
    """It learns what the server refuses, and gives up on one that keeps failing."""

    def __init__(self, address: str, model: str | None, key: str | None, timeout: float) -> None:
        try:
            import openai
        except ImportError:
            raise error("a server needs the `openai` client", help='pip install ".[server]"') from None
        self.address, self.host = _checked(address)
        if not model:
            raise error("a server needs a model's name", help="give it with `--model` or CUTSPEC_MODEL")
        self.model, self._key = model, (key or "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise error("the key holds a space or a character that no key has", help="copy it again")
        # Neither a redirect nor a proxy may take pictures meant for this machine anywhere else.
        transport = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=not _is_local(self.host), event_hooks={"request": [self._sign]}
        )
        self._openai = openai.OpenAI(
            base_url=self.address, api_key="unused", timeout=timeout, max_retries=RETRIES, http_client=transport
        )
        self._failures: Counter[str] = Counter()
        self._silences = 0
        self._plain = False
        """Whether the server refuses optional parameters."""
        self._shrink = 1

    def _sign(self, request: Any) -> None:
        """The `openai` client adds headers from its own environment variables, which are meant for other servers."""
        for name in set(request.headers) - HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def ask(
        self,
        step: str,
        prompt: str,
        read: Callable[[str], T],
        *,
        schema: type[BaseModel] | None = None,
        picture: Image.Image | None = None,
        tokens: int = 1500,
    ) -> T:
        """`read` raises `ValueError` for a reply that will not do, and the model is told why."""
        name = digest(self.address, self.model, prompt, picture and _encoded(picture))
        stored = cache_folder("replies") / f"{name}.txt"
        with suppress(FileNotFoundError, ValueError):
            return read(stored.read_text(encoding="utf-8"))
        if max(self._failures[step], self._silences) >= PATIENCE:
            raise Unanswered
        self._failures[step] += 1
        talk: list[dict[str, Any]] = []
        for _ in range(ATTEMPTS):
            reply, finished = self._send(prompt, picture, talk, schema, tokens)
            try:
                if not finished:
                    tokens *= 4
                    raise ValueError("it was cut off before its end")
                answer = read(reply)
            except ValueError as fault:
                complaint = _complaint(fault)
                again = f"That reply cannot be used: {complaint}. Answer again, briefly, in the form asked for."
                talk += [{"role": "assistant", "content": reply[:2000] or "..."}, {"role": "user", "content": again}]
            else:
                self._failures[step] = 0
                write_text(stored, reply)
                return answer
        raise Unanswered(f"{ATTEMPTS} replies could not be used, the last because {complaint}")

    def _send(
        self,
        prompt: str,
        picture: Image.Image | None,
        talk: list[dict[str, Any]],
        schema: type[BaseModel] | None,
        tokens: int,
    ) -> tuple[str, bool]:
        """The reply, and whether it is whole. A refused request is sent again with less in it, which is remembered
        if it helps."""
        import openai

        plain, shrink = self._plain, self._shrink
        while True:
            content: Any = prompt
            if picture:
                image = {"type": "image_url", "image_url": {"url": _encoded(picture.reduce(shrink))}}
                content = [image, {"type": "text", "text": prompt}]
            options: dict[str, Any] = {} if plain else {"temperature": 0, "max_tokens": tokens}
            if schema and not plain:
                form = {"name": schema.__name__, "schema": schema.model_json_schema()}
                options["response_format"] = {"type": "json_schema", "json_schema": form}
            body = {"model": self.model, "messages": [{"role": "user", "content": content}, *talk], **options}
            try:
                response = self._openai.post("/chat/completions", body=body, cast_to=bytes)
            except openai.APIConnectionError as fault:
                self._silences += 1
                timed_out = isinstance(fault, openai.APITimeoutError)
                raise Unanswered("it took too long" if timed_out else "it could not be reached") from None
            except openai.APIStatusError as fault:
                status, said = fault.status_code, self._said(fault.response.text)
                if status in (401, 403, 404):
                    hint = "check the address (most end in /v1) and the model" if status == 404 else "check the key"
                    raise error(f"{self.host} answered {status}: {said}", help=hint) from None
                refused = status in (400, 413, 422)
                if refused and picture and shrink < 4 and (status == 413 or ABOUT_PICTURES.search(said)):
                    shrink *= 2
                elif refused and not plain:
                    plain = True
                else:
                    self._silences += status == 429
                    raise Unanswered(f"it answered {status}: {said}") from None
            else:
                self._plain, self._shrink, self._silences = plain, shrink, 0
                return _reply_in(response)

    def _said(self, text: str) -> str:
        return one_line(text.replace(self._key, "***") if self._key else text)[:200]


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice]


def _reply_in(body: bytes) -> tuple[str, bool]:
    """Some models think aloud first."""
    try:
        choice = _Completion.model_validate_json(body).choices[0]
    except (ValidationError, IndexError):
        raise Unanswered("what it sent is no chat completion") from None
    return (choice.message.content or "").rpartition("</think>")[2].strip(), choice.finish_reason != "length"


def _complaint(fault: ValueError) -> str:
    if isinstance(fault, ValidationError):
        found = [f"{'.'.join(map(str, each['loc']))} {each['msg']}" for each in fault.errors()[:3]]
        return one_line(f"it does not fit the schema ({'; '.join(map(str.strip, found))})")
    return str(fault)


def _encoded(picture: Image.Image) -> str:
    data = io.BytesIO()
    picture.save(data, "JPEG", quality=85)
    return "data:image/jpeg;base64," + base64.b64encode(data.getvalue()).decode()


def _checked(address: str) -> tuple[str, str]:
    """The address and its host. A bare host gets the usual path."""
    with suppress(ValueError):
        parts = urlsplit(address.strip())
        simple = re.fullmatch(r"[!-~]+", parts.geturl()) and not (parts.username or parts.query)
        if simple and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
            return parts._replace(path=path).geturl(), parts.hostname
    raise error("the server's address cannot be used", help="write it like http://localhost:8000/v1, with no key in it")


def _is_local(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host == "localhost"
