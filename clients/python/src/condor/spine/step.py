"""What a node runs with."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from condor.spine.fibers import AbortedError
from condor.spine.questions import Answer, Kind, Question
from condor.spine.records import INTERRUPTED, Fault, Record, Reply, Status, Turn, step_path
from condor.values import Json, JsonObject

if TYPE_CHECKING:
    from condor.spine.execution import Execution
    from condor.spine.scope import Scope


class StepEnd(Exception):  # noqa: N818 (a denial is no error)
    """How a node ends its step other than by succeeding."""

    def __init__(self, status: Status, error: Fault | None = None, output: Json = None) -> None:
        self.status: Status = status
        self.error = error
        self.output = output


class Step:
    """A resumed step runs from the top, and `ask` and `call` return what they did before until its turns run out."""

    def __init__(self, execution: Execution, scope: Scope, record: Record) -> None:
        self.execution = execution
        self.scope = scope
        self.record = record
        self._position = 0

    def name(self, suffix: object) -> str:
        """Unique to the run, the step and the iteration."""
        return f"{self.execution.state.run_id}:{step_path(self.record.step_id, self.record.iterations)}:{suffix}"

    async def ask(
        self,
        kind: Kind,
        message: str,
        tool_id: str | None = None,
        args: JsonObject | None = None,
        reason: str | None = None,
    ) -> Answer:
        """Returns any answer but a denial, which ends the step."""
        execution, record = self.execution, self.record
        turn = self._replay()
        if turn is None:
            self._require_going()
            question_id = self.name(1 + sum(past.question is not None for past in record.turns))
            question = Question(question_id, record.step_id, record.iterations, kind, message, tool_id, args, reason)
            turn = Turn(question)
            record.turns.append(turn)
            record.status = "suspended"
            await execution.announce(question)
        if turn.question and not turn.answer and not execution.is_ending:
            await execution.await_answer(turn.question.id)
        if not turn.answer:
            raise StepEnd("cancelled")
        if turn.answer.decision == "deny":
            raise StepEnd("denied", Fault("denied", turn.answer.comment or "No reason was given."))
        if turn is record.turns[-1]:
            record.status = "running"
        return turn.answer

    async def call(self, make: Callable[[Turn], Awaitable[Reply]]) -> Reply:
        """Makes a call within the bound on concurrency. One that was in flight at a crash is not made again here."""
        if past := self._replay():
            return past.reply or Reply(error=Fault(INTERRUPTED, "The process ended during the call.", retryable=True))
        async with self.execution.slots:
            turn = Turn()
            self.record.turns.append(turn)
            turn.reply = await make(turn)
        self.execution.changed()
        if self.execution.fibers.should_give_way():
            await asyncio.sleep(0)
        return turn.reply

    async def reserve(self, cents: float) -> None:
        """Comes just before anything leaves for a tool or a model: reserves the price, and stores that it did."""
        execution = self.execution
        self._require_going()
        self.end_run_on(execution.meter.breach(cents))
        execution.meter.charge(self.record, cents)
        await execution.commit()
        if execution.state.cancelled:
            execution.meter.charge(self.record, -cents)
            raise StepEnd("cancelled")

    def check_made(self, error: Fault | None, reserved: float) -> None:
        """Ends the run, and gives back the reservation, if the host could make no more calls."""
        if error and error.ends_run:
            self.execution.meter.charge(self.record, -reserved)
            self.end_run_on(error)

    def end_run_on(self, fault: Fault | None) -> None:
        if fault:
            self.execution.halt()
            raise StepEnd("failed", fault)

    async def sleep(self, milliseconds: int) -> None:
        if milliseconds and self._position >= len(self.record.turns) and not self.execution.is_ending:
            # The next call or iteration sees the end of the run for itself.
            with suppress(AbortedError):
                await self.execution.fibers.abortable("sleep", asyncio.sleep(milliseconds / 1000))

    def _replay(self) -> Turn | None:
        self._position += 1
        return self.record.turns[self._position - 1] if self._position <= len(self.record.turns) else None

    def _require_going(self) -> None:
        if self.execution.is_ending:
            raise StepEnd("cancelled")
