import inspect
import json
import re
import socket
import subprocess

import pytest
from google.protobuf.json_format import Parse, ParseDict

import condor
from cases import CATALOG, call
from condor.v1.compiler_pb2 import DESCRIPTOR, LedgerRequest
from condor.v1.ledger_pb2 import StepStatus
from servers import ROOT, condor_server

FIXTURES = sorted((ROOT / "test/contract/fixtures").glob("*.json"))
PLAN = {"userMessage": "Do it.", "steps": [call("a")]}


async def settled(result):
    return await result if inspect.isawaitable(result) else result


def method_of(client, name):
    return getattr(client, re.sub(r"\B[A-Z]", r"_\g<0>", name).lower())


@pytest.fixture(params=[condor.Client, condor.AsyncClient])
async def connect(request):
    clients = []
    yield lambda *args, **options: clients.append(request.param(*args, **options)) or clients[-1]
    for client in clients:
        await settled(client.close())


async def code_of(client, **options):
    try:
        await settled(client.compile(PLAN, CATALOG, **options))
    except condor.CallError as error:
        return error.code
    return "ok"


async def test_every_rpc_has_a_method(connect, address):
    assert FIXTURES
    assert all(method_of(connect(address), rpc.name) for rpc in DESCRIPTOR.services_by_name["CompilerService"].methods)


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
async def test_the_contract(path, connect, address):
    fixture = json.loads(path.read_text(encoding="utf-8"))
    given = fixture["request"]
    if fixture["method"] == "Ledger":
        message = ParseDict(given, LedgerRequest())
        given |= {"ledger": message.ledger if "ledger" in given else None, "results": message.results}
    elif fixture["method"] != "GetPlanSchema":
        given.setdefault("plan", None)
    method = method_of(connect(address), fixture["method"])
    if "error" in fixture:
        with pytest.raises(condor.CallError) as refusal:
            await settled(method(**given))
        assert refusal.value.code == fixture["error"].lower()
    else:
        response = await settled(method(**given))
        assert response == Parse(json.dumps(fixture["response"]), type(response)())


async def test_a_response_over_four_mebibytes(connect, address):
    args = {"text": "words " * 45, "a": "{{input.a}}", "b": "{{input.b}}"}
    steps = [call(f"{index:064}", args=args) for index in range(9000)]
    response = await settled(connect(address).compile(PLAN | {"steps": steps}, CATALOG))
    assert response.ok
    assert response.ByteSize() > 4 * 2**20


async def test_the_deadline(connect):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        listening = f"127.0.0.1:{silent.getsockname()[1]}"
        assert await code_of(connect(listening, timeout=0.05)) == "deadline_exceeded"
        assert await code_of(connect(listening, timeout=3600), timeout=0.05) == "deadline_exceeded"


async def test_tls_and_the_token(connect, tmp_path):
    cert, key = tmp_path / "cert", tmp_path / "key"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-out", cert, "-keyout", key], check=True, capture_output=True)
    mutual = condor.Tls(ca=cert.read_bytes(), cert=cert.read_bytes(), key=key.read_bytes())
    with condor_server("--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert, "--token", "sesame") as guarded:
        assert await code_of(connect(guarded, tls=mutual, token="sesame\n")) == "ok"
        assert await code_of(connect(guarded, tls=mutual, token="barley")) == "unauthenticated"
        assert await code_of(connect(guarded, tls=condor.Tls(ca=mutual.ca), token="sesame")) == "unavailable"
        assert await code_of(connect(guarded, tls=True, token="sesame")) == "unavailable"
    assert "PRIVATE" not in repr(mutual)


def test_a_document_may_be_bytes(client):
    assert client.compile(json.dumps(PLAN).encode(), CATALOG) == client.compile(PLAN, CATALOG)


@pytest.mark.parametrize("token", ["ses\name", "sésame"])
async def test_a_token_that_no_header_can_hold_is_refused(token, connect, address):
    with pytest.raises(ValueError, match="printable ASCII"):
        connect(address, token=token)


def test_numbers_are_never_changed_on_the_way(client):
    response = client.compile(PLAN | {"steps": [call("a", args={"id": 2**53 + 1})]}, CATALOG)
    assert not response.ok
    with pytest.raises(ValueError, match="JSON"):
        client.compile(PLAN, CATALOG, {"costCeilingCents": float("nan")})


async def test_a_report_reconciles_the_ledger(client):
    def read():
        raise condor.ToolError("Down.")

    compiled = client.compile(PLAN | {"steps": [call("a"), call("b")]}, CATALOG)
    report = await condor.Spine(tools={"read": read}, model=lambda request: "Sorry.").create(compiled.graph).proceed()
    rows = client.ledger(ledger=compiled.ledger, results=report.results()).ledger.rows
    assert [(StepStatus.Name(row.status), row.error.message) for row in rows[:2]] == [
        ("STEP_STATUS_FAILED", "Down."),
        ("STEP_STATUS_BLOCKED", ""),
    ]
