"""A worker process for tests to kill. Each tool logs its call; one that is told to stall does so only once."""

import asyncio
import os
import sys
from datetime import timedelta
from pathlib import Path

from temporalio.client import Client
from temporalio.worker import Worker

import condor
from condor.temporal import CondorWorkflow, activities

address, queue, log = sys.argv[1:]


async def tool(stall=False):
    current = condor.current_call()
    name = "/".join([current.step_id, *map(str, current.iterations)])
    is_first = f"{name} " not in Path(log).read_text()
    with open(log, "a") as file:
        print(name, os.getpid(), file=file)
    if stall and is_first:
        await asyncio.Event().wait()


async def main():
    await Worker(
        await Client.connect(address),
        task_queue=queue,
        workflows=[CondorWorkflow],
        activities=activities(tools={"read": tool, "write": tool, "destroy": tool}, model=lambda request: "Done."),
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
    ).run()


asyncio.run(main())
