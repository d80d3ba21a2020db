"""One stretch of a run: from its start, an answer or a crash until it ends or only questions are left."""

import asyncio
from collections.abc import Callable
from functools import partial

from condor.expression.evaluate import EvaluationError
from condor.spine.cost import Meter
from condor.spine.fibers import Fibers, Group, Latch
from condor.spine.host import Host
from condor.spine.journal import Journal
from condor.spine.node import Body, Node
from condor.spine.questions import Question
from condor.spine.records import Fault, Record, Status
from condor.spine.scope import Scope
from condor.spine.state import State
from condor.spine.step import Step, StepEnd


class Execution:
    def __init__(
        self,
        state: State,
        host: Host,
        journal: Journal | None,
        notify: Callable[[Record | Question], None] | None,
        max_concurrency: int,
    ) -> None:
        self.state = state
        self.program = state.program
        self.host = host
        self.fibers = Fibers()
        self.slots = asyncio.Semaphore(max_concurrency)
        self.meter = Meter(state.program.ceiling, state.records.values())
        self.is_ending = state.is_ending()
        """No further call is made or question asked."""
        self._journal = journal
        self._notify = notify
        self._asking: dict[str, Latch] = {}
        self._saving = asyncio.Lock()
        self._will_save = False

    async def run(self) -> None:
        await self.fibers.run(partial(self.run_body, self.program.body, Scope(self.state.input)))

    async def run_body(self, body: Body, scope: Scope) -> None:
        """Starts each node once its edges have ended. A chain needs no task but the caller's."""
        waits = body.edge_counts.copy()
        group = Group(self.fibers)

        async def follow(ready: list[int]) -> None:
            while ready:
                for other in ready[1:]:
                    group.spawn(partial(follow, [other]))
                position = ready[0]
                await self._settle(body.nodes[position], scope)
                ready = []
                for follower in body.followers[position]:
                    waits[follower] -= 1
                    if not waits[follower]:
                        ready.append(follower)

        await follow(body.roots)
        await group.join()

    async def announce(self, question: Question) -> None:
        await self.commit()
        if self._notify and not self.is_ending:
            self._notify(question)

    async def await_answer(self, question_id: str) -> None:
        self._asking[question_id] = latch = self.fibers.latch()
        await self.fibers.park(latch)

    def wake(self, question_id: str) -> None:
        if latch := self._asking.pop(question_id, None):
            self.fibers.release(latch)

    def halt(self) -> None:
        """Withdraws the open questions and cuts sleeps short. Calls in flight go on."""
        self.is_ending = True
        self.fibers.abort("sleep")
        for question_id in list(self._asking):
            self.wake(question_id)

    async def commit(self) -> None:
        """Returns once the run as it is now would outlive a crash."""
        if self._journal:
            self._journal.is_stale = True
            await self._save(self._journal)

    def changed(self) -> None:
        """Saves soon, so that a step's end and the next one's call share a write."""
        if self._journal:
            self._journal.is_stale = True
            if not self._will_save:
                self._will_save = True
                self.fibers.spawn(partial(self._save, self._journal))

    async def _save(self, journal: Journal) -> None:
        async with self._saving:
            self._will_save = False
            await journal.flush()

    async def _settle(self, node: Node, scope: Scope) -> None:
        record = self.state.record_of(node.id, scope.iterations)
        if not record.has_ended:
            await self._finish(node, scope, record)
        elif record.begun:
            await node.revisit(Step(self, scope, record))
        scope.ended[node.id] = record
        if record.status == "denied" or node.failed_unhandled(record):
            around = scope.iteration
            while around:
                around.loop.halted = True
                around = around.outer.iteration

    async def _finish(self, node: Node, scope: Scope, record: Record) -> None:
        try:
            record.status = self._excuse(node, scope, record) or record.status
            if not record.has_ended:
                if self._notify and not record.turns and not record.begun:
                    self._notify(record)
                record.output = await node.run(Step(self, scope, record))
                record.status = "succeeded"
        except StepEnd as end:
            record.status, record.error, record.output = end.status, end.error, end.output
        except EvaluationError as error:
            record.status, record.error = "failed", Fault(error.code, error.message)
        record.turns = [turn for turn in record.turns if turn.question]
        self.changed()
        if self._notify:
            self._notify(record)

    def _excuse(self, node: Node, scope: Scope, record: Record) -> Status | None:
        """Why a node whose edges have ended does not run, if it does not."""
        if not node.always_runs and (status := node.excuse(scope, self.program.nodes)):
            return status
        if not self.is_ending:
            return None
        may_answer = node is self.program.final and not self.state.cancelled
        # A step that is under way ends by itself, so that it keeps what it has done.
        return None if may_answer or record.begun or record.turns else "cancelled"
