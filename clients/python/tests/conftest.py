import asyncio

import pytest
from temporalio.client import Client as TemporalClient

import condor
from cases import CATALOG
from servers import condor_server, temporal_server


@pytest.fixture(scope="session")
def address():
    with condor_server() as listening:
        yield listening


@pytest.fixture(scope="session")
def client(address):
    with condor.Client(address) as connected:
        yield connected


@pytest.fixture(scope="session")
def graph_of(client):
    """Compiles steps, by default against the conformance catalog."""

    def compile_steps(*steps, catalog=CATALOG, context=None, **plan):
        response = client.compile({"userMessage": "Do it.", "steps": steps, **plan}, catalog, context)
        assert response.ok, response.repair_prompt
        return response.graph

    return compile_steps


@pytest.fixture(scope="session")
async def temporal():
    with temporal_server() as listening:
        async with asyncio.timeout(60):
            while True:
                try:
                    connected = await TemporalClient.connect(listening)
                    await connected.count_workflows()
                    break
                except Exception:
                    await asyncio.sleep(0.2)
        yield connected
