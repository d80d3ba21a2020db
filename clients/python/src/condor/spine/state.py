"""All that there is to know about a run."""

from dataclasses import dataclass, field

from condor.errors import AnswerError
from condor.spine.program import Program
from condor.spine.questions import Answer, invalid_answer
from condor.spine.records import Record, Turn
from condor.values import Json, equal, to_json


@dataclass
class State:
    program: Program
    run_id: str
    input: Json
    records: dict[tuple[str, tuple[int, ...]], Record] = field(default_factory=dict)
    stopped: bool = False
    """Nothing can happen without an answer. False before the start, and after a crash."""
    cancelled: bool = False
    revision: int = 0
    """How often it has been saved."""

    def record_of(self, step_id: str, iterations: tuple[int, ...]) -> Record:
        key = (step_id, iterations)
        return self.records.get(key) or self.records.setdefault(key, Record(step_id, iterations))

    def is_ending(self) -> bool:
        return self.cancelled or any(record.error and record.error.ends_run for record in self.records.values())

    def is_complete(self) -> bool:
        final = self.records.get((self.program.final.id, ()))
        return final is not None and final.has_ended

    def check_answer(self, question_id: str, answer: Answer) -> Turn:
        """The turn that would take it. The first answer to a question stands; the same one again is no error."""
        for record in self.records.values():
            for turn in record.turns:
                if turn.question and turn.question.id == question_id:
                    self._check_turn(turn, answer)
                    return turn
        raise AnswerError("unknown-question", f'This run has not asked "{question_id}". Its report lists the ids.')

    def _check_turn(self, turn: Turn, answer: Answer) -> None:
        question = turn.question
        assert question
        if answer.decision not in question.decisions:
            raise invalid_answer(question.id, f"Its decision is one of: {', '.join(question.decisions)}.")
        if answer.args is not None and question.tool_id and question.args is not None:
            problem = self.program.tools[question.tool_id].problem_with(question.args | answer.args)
            if problem:
                raise invalid_answer(question.id, problem)
        if turn.answer and not equal(to_json(turn.answer), to_json(answer)):
            message = f'Question "{question.id}" was already answered: {turn.answer.decision}.'
            raise AnswerError("already-answered", message)
        if not turn.answer and self.is_ending():
            raise AnswerError("run-ended", f'The run ended before "{question.id}" was answered.')
