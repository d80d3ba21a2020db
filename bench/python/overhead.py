"""What a step costs on the asyncio spine, beside Python LangGraph. script/bench runs it."""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from json import dumps, loads
from pathlib import Path
from typing import TypedDict

from google.protobuf.json_format import ParseDict
from langgraph.graph import END, START, StateGraph

import condor
from condor.v1.graph_pb2 import Graph

ROUNDS = 9
STEPS_A_ROUND = 1000
CONDOR = Path(__file__).parents[2] / "script/condor"
SCHEMA = {"type": "object", "properties": {"count": {"type": "number"}}, "required": ["count"]}


class Counter(TypedDict):
    count: int


def compile_chain(size):
    steps = [
        {"id": f"s{n}", "kind": "tool-call", "toolId": "add", "args": {"count": f"{{{{s{n - 1}.count}}}}" if n else 0}}
        for n in range(size)
    ]
    with tempfile.TemporaryDirectory() as folder:
        catalog = Path(folder, "catalog.json")
        catalog.write_text(dumps({"tools": [{"id": "add", "inputSchema": SCHEMA}]}))
        plan = dumps({"userMessage": "Count.", "steps": steps})
        printed = subprocess.check_output(
            [CONDOR, "compile", "-", "--catalog", catalog, "--json"], input=plan, text=True
        )
    return ParseDict(loads(printed)["graph"], Graph())


def on_condor(graph, add):
    """The run includes its final: a prompt of every step's output, a model that answers at once, and the report."""

    async def model(request):
        return "Done."

    spine = condor.Spine(tools={"add": add}, model=model)

    async def run():
        report = await spine.create(graph).proceed()
        assert report.answer == "Done."
        return report.steps[-2].output["count"]

    return run


def on_langgraph(size, add):
    builder = StateGraph(Counter)
    for n in range(size):
        builder.add_node(f"s{n}", add).add_edge(f"s{n - 1}" if n else START, f"s{n}")
    app = builder.add_edge(f"s{size - 1}", END).compile()
    arguments = ({"count": 0}, {"recursion_limit": size + 1})

    async def run():
        is_async = asyncio.iscoroutinefunction(add)
        return (await app.ainvoke(*arguments) if is_async else app.invoke(*arguments))["count"]

    return run


async def race(contenders, size):
    """The median microseconds of CPU a step. The rounds take turns, so that a busy machine slows all alike."""
    times = [[] for _ in contenders]
    for _ in range(1 + ROUNDS):
        for run, taken in zip(contenders, times, strict=True):
            start = time.process_time()
            for _ in range(STEPS_A_ROUND // size):
                assert await run() == size
            taken.append((time.process_time() - start) / STEPS_A_ROUND * 1e6)
    return [statistics.median(taken[1:]) for taken in times]


async def add(count):
    return {"count": count + 1}


async def add_to_state(state):
    return {"count": state["count"] + 1}


async def main():
    print(f"Microseconds of CPU a step, in a chain of calls that do nothing. Python {sys.version.split()[0]}, ", end="")
    print(f"LangGraph {version('langgraph')}. The ratio is of the first column to LangGraph's better one.\n")
    print("| Steps | Condor | New `Program` | `def` tools | LangGraph `ainvoke` | LangGraph `invoke` | Ratio |")
    print("|--:" * 7 + "|")
    for size in (10, 100, 1000):
        graph = compile_chain(size)
        program = condor.Program(graph)
        contenders = [
            on_condor(program, add),
            on_condor(graph, add),
            on_condor(program, lambda count: {"count": count + 1}),
            on_langgraph(size, add_to_state),
            on_langgraph(size, lambda state: {"count": state["count"] + 1}),
        ]
        times = await race(contenders, size)
        print(f"| {size:,} | {' | '.join(f'{each:.0f}' for each in times)} | {times[0] / min(times[3:]):.2f} |")


asyncio.run(main())
