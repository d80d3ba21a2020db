from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Origin(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ORIGIN_UNSPECIFIED: _ClassVar[Origin]
    ORIGIN_PLAN: _ClassVar[Origin]
    ORIGIN_TEMPLATE: _ClassVar[Origin]
    ORIGIN_COMPILER: _ClassVar[Origin]

class Disposition(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DISPOSITION_UNSPECIFIED: _ClassVar[Disposition]
    DISPOSITION_EMITTED: _ClassVar[Disposition]
    DISPOSITION_COLLAPSED: _ClassVar[Disposition]
    DISPOSITION_DISSOLVED: _ClassVar[Disposition]

class StepStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STEP_STATUS_UNSPECIFIED: _ClassVar[StepStatus]
    STEP_STATUS_SUCCEEDED: _ClassVar[StepStatus]
    STEP_STATUS_FAILED: _ClassVar[StepStatus]
    STEP_STATUS_DENIED: _ClassVar[StepStatus]
    STEP_STATUS_BLOCKED: _ClassVar[StepStatus]
    STEP_STATUS_SKIPPED: _ClassVar[StepStatus]
    STEP_STATUS_SUSPENDED: _ClassVar[StepStatus]
    STEP_STATUS_CANCELLED: _ClassVar[StepStatus]
    STEP_STATUS_NOT_RUN: _ClassVar[StepStatus]
    STEP_STATUS_ELIDED: _ClassVar[StepStatus]
ORIGIN_UNSPECIFIED: Origin
ORIGIN_PLAN: Origin
ORIGIN_TEMPLATE: Origin
ORIGIN_COMPILER: Origin
DISPOSITION_UNSPECIFIED: Disposition
DISPOSITION_EMITTED: Disposition
DISPOSITION_COLLAPSED: Disposition
DISPOSITION_DISSOLVED: Disposition
STEP_STATUS_UNSPECIFIED: StepStatus
STEP_STATUS_SUCCEEDED: StepStatus
STEP_STATUS_FAILED: StepStatus
STEP_STATUS_DENIED: StepStatus
STEP_STATUS_BLOCKED: StepStatus
STEP_STATUS_SKIPPED: StepStatus
STEP_STATUS_SUSPENDED: StepStatus
STEP_STATUS_CANCELLED: StepStatus
STEP_STATUS_NOT_RUN: StepStatus
STEP_STATUS_ELIDED: StepStatus

class Ledger(_message.Message):
    __slots__ = ("rows",)
    ROWS_FIELD_NUMBER: _ClassVar[int]
    rows: _containers.RepeatedCompositeFieldContainer[LedgerRow]
    def __init__(self, rows: _Optional[_Iterable[_Union[LedgerRow, _Mapping]]] = ...) -> None: ...

class LedgerRow(_message.Message):
    __slots__ = ("step_id", "kind", "origin", "disposition", "collapsed_into", "template_id", "reason", "status", "error", "cost_cents")
    STEP_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    DISPOSITION_FIELD_NUMBER: _ClassVar[int]
    COLLAPSED_INTO_FIELD_NUMBER: _ClassVar[int]
    TEMPLATE_ID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    COST_CENTS_FIELD_NUMBER: _ClassVar[int]
    step_id: str
    kind: str
    origin: Origin
    disposition: Disposition
    collapsed_into: str
    template_id: str
    reason: str
    status: StepStatus
    error: StepError
    cost_cents: float
    def __init__(self, step_id: _Optional[str] = ..., kind: _Optional[str] = ..., origin: _Optional[_Union[Origin, str]] = ..., disposition: _Optional[_Union[Disposition, str]] = ..., collapsed_into: _Optional[str] = ..., template_id: _Optional[str] = ..., reason: _Optional[str] = ..., status: _Optional[_Union[StepStatus, str]] = ..., error: _Optional[_Union[StepError, _Mapping]] = ..., cost_cents: _Optional[float] = ...) -> None: ...

class StepResult(_message.Message):
    __slots__ = ("step_id", "status", "error", "cost_cents")
    STEP_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    COST_CENTS_FIELD_NUMBER: _ClassVar[int]
    step_id: str
    status: StepStatus
    error: StepError
    cost_cents: float
    def __init__(self, step_id: _Optional[str] = ..., status: _Optional[_Union[StepStatus, str]] = ..., error: _Optional[_Union[StepError, _Mapping]] = ..., cost_cents: _Optional[float] = ...) -> None: ...

class StepError(_message.Message):
    __slots__ = ("code", "message", "retryable")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    RETRYABLE_FIELD_NUMBER: _ClassVar[int]
    code: str
    message: str
    retryable: bool
    def __init__(self, code: _Optional[str] = ..., message: _Optional[str] = ..., retryable: bool = ...) -> None: ...
