"""Calls a Condor server over gRPC. A faulty plan is a response with `ok` false; a refused call raises CallError."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias, TypeVar

import grpc
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Value

from condor.errors import CallError
from condor.v1 import compiler_pb2 as pb
from condor.v1.ledger_pb2 import Ledger, StepResult

Document: TypeAlias = str | bytes | Mapping[str, Any] | Sequence[Any]
"""Text (as UTF-8, if bytes), which is sent as it stands, or plain dicts and lists."""

_Response = TypeVar("_Response", bound=Message)

_SERVICE = "condor.v1.CompilerService"
_RETRIES = {
    "maxAttempts": 4,
    "initialBackoff": "0.05s",
    "maxBackoff": "1s",
    "backoffMultiplier": 3,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
_CHANNEL_OPTIONS = [
    # A graph can be larger than its plan, and than gRPC's default of 4 MiB.
    ("grpc.max_receive_message_length", -1),
    # The server keeps no state, so any call that it could not take is safe to make again.
    ("grpc.service_config", json.dumps({"methodConfig": [{"name": [{"service": _SERVICE}], "retryPolicy": _RETRIES}]})),
]


@dataclass(frozen=True, repr=False)
class Tls:
    """Each member is PEM. Without `ca` the usual authorities are trusted; `cert` and `key` are for mutual TLS."""

    ca: bytes | None = None
    cert: bytes | None = None
    key: bytes | None = None


class _Connection:
    def __init__(
        self,
        address: str = "127.0.0.1:7410",
        *,
        token: str | None = None,
        tls: Tls | bool = False,
        timeout: float = 30,
    ) -> None:
        """`address` is `HOST:PORT` or `unix:PATH`. `timeout` is each call's deadline, in seconds."""
        if token and not (token.strip().isascii() and token.strip().isprintable()):
            raise ValueError('"token" must be printable ASCII on one line.')
        self._timeout = timeout
        self._metadata = () if token is None else (("authorization", f"Bearer {token.strip()}"),)
        transport: Any = grpc.aio if isinstance(self, AsyncClient) else grpc
        if tls:
            pem = Tls() if tls is True else tls
            credentials = grpc.ssl_channel_credentials(pem.ca, pem.key, pem.cert)
            self._channel = transport.secure_channel(address, credentials, _CHANNEL_OPTIONS)
        else:
            self._channel = transport.insecure_channel(address, _CHANNEL_OPTIONS)

    def _send(self, request: Message, timeout: float | None) -> Any:
        method = self._channel.unary_unary(f"/{_SERVICE}/{request.DESCRIPTOR.name.removesuffix('Request')}")
        deadline = self._timeout if timeout is None else timeout
        return method(request.SerializeToString(), timeout=deadline, metadata=self._metadata)


class Client(_Connection):
    """A blocking client, which threads may share."""

    def normalize(
        self,
        plan: Document,
        catalog: Document | None = None,
        context: Document | None = None,
        *,
        timeout: float | None = None,
    ) -> pb.NormalizeResponse:
        """Checks a plan and returns its canonical form."""
        return self._call(pb.NormalizeRequest(**_texts(plan, catalog, context)), pb.NormalizeResponse, timeout)

    def lower(
        self, plan: Document, context: Document | None = None, *, timeout: float | None = None
    ) -> pb.LowerResponse:
        """Orders a plan's steps, without checking its tools."""
        return self._call(pb.LowerRequest(**_texts(plan, None, context)), pb.LowerResponse, timeout)

    def compile(
        self,
        plan: Document,
        catalog: Document | None = None,
        context: Document | None = None,
        *,
        timeout: float | None = None,
    ) -> pb.CompileResponse:
        """Checks a plan and returns the graph to run."""
        return self._call(pb.CompileRequest(**_texts(plan, catalog, context)), pb.CompileResponse, timeout)

    def ledger(
        self,
        plan: Document | None = None,
        catalog: Document | None = None,
        context: Document | None = None,
        *,
        ledger: Ledger | None = None,
        results: Iterable[StepResult] = (),
        timeout: float | None = None,
    ) -> pb.LedgerResponse:
        """Says what became of each step of a plan, or of an earlier ledger, and how each ended in a run's results."""
        request = pb.LedgerRequest(**_texts(plan, catalog, context), ledger=ledger, results=results)
        return self._call(request, pb.LedgerResponse, timeout)

    def get_plan_schema(
        self, catalog: Document | None = None, context: Document | None = None, *, timeout: float | None = None
    ) -> pb.GetPlanSchemaResponse:
        """Returns what to hand a model so that it writes a plan for these tools."""
        return self._call(pb.GetPlanSchemaRequest(**_texts(None, catalog, context)), pb.GetPlanSchemaResponse, timeout)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, request: Message, response: type[_Response], timeout: float | None) -> _Response:
        try:
            return response.FromString(self._send(request, timeout))
        except grpc.RpcError as error:
            raise _call_error(error) from None


class AsyncClient(_Connection):
    """`Client` for asyncio. Make it inside the event loop that uses it."""

    async def normalize(
        self,
        plan: Document,
        catalog: Document | None = None,
        context: Document | None = None,
        *,
        timeout: float | None = None,
    ) -> pb.NormalizeResponse:
        return await self._call(pb.NormalizeRequest(**_texts(plan, catalog, context)), pb.NormalizeResponse, timeout)

    async def lower(
        self, plan: Document, context: Document | None = None, *, timeout: float | None = None
    ) -> pb.LowerResponse:
        return await self._call(pb.LowerRequest(**_texts(plan, None, context)), pb.LowerResponse, timeout)

    async def compile(
        self,
        plan: Document,
        catalog: Document | None = None,
        context: Document | None = None,
        *,
        timeout: float | None = None,
    ) -> pb.CompileResponse:
        return await self._call(pb.CompileRequest(**_texts(plan, catalog, context)), pb.CompileResponse, timeout)

    async def ledger(
        self,
        plan: Document | None = None,
        catalog: Document | None = None,
        context: Document | None = None,
        *,
        ledger: Ledger | None = None,
        results: Iterable[StepResult] = (),
        timeout: float | None = None,
    ) -> pb.LedgerResponse:
        request = pb.LedgerRequest(**_texts(plan, catalog, context), ledger=ledger, results=results)
        return await self._call(request, pb.LedgerResponse, timeout)

    async def get_plan_schema(
        self, catalog: Document | None = None, context: Document | None = None, *, timeout: float | None = None
    ) -> pb.GetPlanSchemaResponse:
        request = pb.GetPlanSchemaRequest(**_texts(None, catalog, context))
        return await self._call(request, pb.GetPlanSchemaResponse, timeout)

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _call(self, request: Message, response: type[_Response], timeout: float | None) -> _Response:
        try:
            return response.FromString(await self._send(request, timeout))
        except grpc.RpcError as error:
            raise _call_error(error) from None


def _texts(plan: Document | None, catalog: Document | None, context: Document | None) -> dict[str, Any]:
    """Text keeps integers exact and keys in order, which a protobuf Struct does not."""
    documents = {"plan": plan, "catalog": catalog, "context": context}
    return {name: Value(string_value=_text(value)) for name, value in documents.items() if value is not None}


def _text(document: Document) -> str:
    if isinstance(document, str):
        return document
    if isinstance(document, bytes):
        return document.decode()
    return json.dumps(document, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _call_error(error: grpc.RpcError) -> CallError:
    return CallError(error.code().name.lower(), error.details() or "")
