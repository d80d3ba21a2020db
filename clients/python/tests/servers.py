"""Real servers on free loopback ports, and the Node scripts that the tests compare with."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[3]
TESTS = Path(__file__).parent
# The tester's own settings must not reach a server.
ENV = {name: value for name, value in os.environ.items() if not name.startswith(("CONDOR_", "TEMPORAL_"))}


@contextmanager
def process(*command, **options):
    with subprocess.Popen(command, env=ENV, text=True, **options) as child:
        try:
            yield child
        finally:
            child.kill()


@contextmanager
def condor_server(*flags):
    addresses = ["--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    with process("node", ROOT / "src/cli/main.ts", "serve", *addresses, *flags, stdout=subprocess.PIPE) as server:
        address = next(log["grpc"] for log in map(json.loads, server.stdout) if log["msg"] == "server.listening")
        # A full pipe would stop the server.
        with process("cat", stdin=server.stdout, stdout=subprocess.DEVNULL):
            yield address


@contextmanager
def temporal_server():
    """It may not be listening yet."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = f"--headless --ip 127.0.0.1 --port {port} --log-level never --disable-config-file --disable-config-env"
    with process("temporal", "server", "start-dev", *flags.split(), stdout=subprocess.DEVNULL):
        yield f"127.0.0.1:{port}"


def node(script, *args, given=None):
    command = ["node", TESTS / "node" / script, *args]
    return subprocess.run(command, input=json.dumps(given), stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def on_node(function, inputs):
    return json.loads(node("answers.ts", function, given=inputs))
