"""What a step can see."""

from __future__ import annotations

from dataclasses import dataclass

from condor.expression.evaluate import Reference
from condor.expression.paths import MISSING
from condor.spine.records import Record
from condor.v1 import expression_pb2 as pb
from condor.values import Json


@dataclass(slots=True)
class Iteration:
    outer: Scope
    loop: Record
    index: int
    item: Json
    latest: dict[str, Record]
    """Each body step's latest success in the iterations that have ended."""


class Scope:
    """The top level of a run, or one iteration and all that is around it."""

    def __init__(self, input: Json, iteration: Iteration | None = None) -> None:
        self.input = input
        self.iteration = iteration
        self.iterations: tuple[int, ...] = (*iteration.outer.iterations, iteration.index) if iteration else ()
        self.ended: dict[str, Record] = {}
        """The steps that have ended here, and the latest successes inside the loops that have."""

    def find(self, step_id: str) -> Record | None:
        """None for a step of a finished loop that never succeeded."""
        return self.ended.get(step_id) or (self.iteration.outer.find(step_id) if self.iteration else None)

    def root(self, reference: Reference) -> Json:
        if reference.root == pb.REF_ROOT_STEP:
            return _output_of(self.find(reference.step_id))
        if reference.root == pb.REF_ROOT_INPUT:
            return MISSING if self.input is None else self.input
        iteration = self.iteration
        while iteration and iteration.loop.step_id != reference.loop_id:
            iteration = iteration.outer.iteration
        if iteration is None:
            return MISSING
        if reference.root == pb.REF_ROOT_LOOP_LAST:
            return _output_of(iteration.latest.get(reference.step_id))
        if reference.root == pb.REF_ROOT_LOOP_ITEM:
            return iteration.item
        return iteration.index + 1 if reference.root == pb.REF_ROOT_LOOP_NUMBER else iteration.index


def _output_of(record: Record | None) -> Json:
    return record.output if record and record.status == "succeeded" else MISSING
