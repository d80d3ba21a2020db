from condor.v1 import diagnostic_pb2 as _diagnostic_pb2
from condor.v1 import graph_pb2 as _graph_pb2
from condor.v1 import ledger_pb2 as _ledger_pb2
from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class EdgeKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EDGE_KIND_UNSPECIFIED: _ClassVar[EdgeKind]
    EDGE_KIND_NEED: _ClassVar[EdgeKind]
    EDGE_KIND_ALTERNATIVE: _ClassVar[EdgeKind]
    EDGE_KIND_WAIT: _ClassVar[EdgeKind]
EDGE_KIND_UNSPECIFIED: EdgeKind
EDGE_KIND_NEED: EdgeKind
EDGE_KIND_ALTERNATIVE: EdgeKind
EDGE_KIND_WAIT: EdgeKind

class NormalizeRequest(_message.Message):
    __slots__ = ("plan", "catalog", "context")
    PLAN_FIELD_NUMBER: _ClassVar[int]
    CATALOG_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    plan: _struct_pb2.Value
    catalog: _struct_pb2.Value
    context: _struct_pb2.Value
    def __init__(self, plan: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., catalog: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., context: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ...) -> None: ...

class NormalizeResponse(_message.Message):
    __slots__ = ("ok", "diagnostics", "repair_prompt", "plan_json", "shape_hash")
    OK_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    REPAIR_PROMPT_FIELD_NUMBER: _ClassVar[int]
    PLAN_JSON_FIELD_NUMBER: _ClassVar[int]
    SHAPE_HASH_FIELD_NUMBER: _ClassVar[int]
    ok: bool
    diagnostics: _containers.RepeatedCompositeFieldContainer[_diagnostic_pb2.Diagnostic]
    repair_prompt: str
    plan_json: str
    shape_hash: str
    def __init__(self, ok: bool = ..., diagnostics: _Optional[_Iterable[_Union[_diagnostic_pb2.Diagnostic, _Mapping]]] = ..., repair_prompt: _Optional[str] = ..., plan_json: _Optional[str] = ..., shape_hash: _Optional[str] = ...) -> None: ...

class LowerRequest(_message.Message):
    __slots__ = ("plan", "context")
    PLAN_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    plan: _struct_pb2.Value
    context: _struct_pb2.Value
    def __init__(self, plan: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., context: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ...) -> None: ...

class LowerResponse(_message.Message):
    __slots__ = ("ok", "diagnostics", "repair_prompt", "levels", "edges", "loops")
    OK_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    REPAIR_PROMPT_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    EDGES_FIELD_NUMBER: _ClassVar[int]
    LOOPS_FIELD_NUMBER: _ClassVar[int]
    ok: bool
    diagnostics: _containers.RepeatedCompositeFieldContainer[_diagnostic_pb2.Diagnostic]
    repair_prompt: str
    levels: _containers.RepeatedCompositeFieldContainer[_graph_pb2.Level]
    edges: _containers.RepeatedCompositeFieldContainer[Edge]
    loops: _containers.RepeatedCompositeFieldContainer[LoopLevels]
    def __init__(self, ok: bool = ..., diagnostics: _Optional[_Iterable[_Union[_diagnostic_pb2.Diagnostic, _Mapping]]] = ..., repair_prompt: _Optional[str] = ..., levels: _Optional[_Iterable[_Union[_graph_pb2.Level, _Mapping]]] = ..., edges: _Optional[_Iterable[_Union[Edge, _Mapping]]] = ..., loops: _Optional[_Iterable[_Union[LoopLevels, _Mapping]]] = ...) -> None: ...

class Edge(_message.Message):
    __slots__ = ("to", "kind")
    FROM_FIELD_NUMBER: _ClassVar[int]
    TO_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    to: str
    kind: EdgeKind
    def __init__(self, to: _Optional[str] = ..., kind: _Optional[_Union[EdgeKind, str]] = ..., **kwargs) -> None: ...

class LoopLevels(_message.Message):
    __slots__ = ("loop_id", "levels")
    LOOP_ID_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    loop_id: str
    levels: _containers.RepeatedCompositeFieldContainer[_graph_pb2.Level]
    def __init__(self, loop_id: _Optional[str] = ..., levels: _Optional[_Iterable[_Union[_graph_pb2.Level, _Mapping]]] = ...) -> None: ...

class CompileRequest(_message.Message):
    __slots__ = ("plan", "catalog", "context")
    PLAN_FIELD_NUMBER: _ClassVar[int]
    CATALOG_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    plan: _struct_pb2.Value
    catalog: _struct_pb2.Value
    context: _struct_pb2.Value
    def __init__(self, plan: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., catalog: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., context: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ...) -> None: ...

class CompileResponse(_message.Message):
    __slots__ = ("ok", "diagnostics", "repair_prompt", "graph", "ledger", "shape_hash")
    OK_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    REPAIR_PROMPT_FIELD_NUMBER: _ClassVar[int]
    GRAPH_FIELD_NUMBER: _ClassVar[int]
    LEDGER_FIELD_NUMBER: _ClassVar[int]
    SHAPE_HASH_FIELD_NUMBER: _ClassVar[int]
    ok: bool
    diagnostics: _containers.RepeatedCompositeFieldContainer[_diagnostic_pb2.Diagnostic]
    repair_prompt: str
    graph: _graph_pb2.Graph
    ledger: _ledger_pb2.Ledger
    shape_hash: str
    def __init__(self, ok: bool = ..., diagnostics: _Optional[_Iterable[_Union[_diagnostic_pb2.Diagnostic, _Mapping]]] = ..., repair_prompt: _Optional[str] = ..., graph: _Optional[_Union[_graph_pb2.Graph, _Mapping]] = ..., ledger: _Optional[_Union[_ledger_pb2.Ledger, _Mapping]] = ..., shape_hash: _Optional[str] = ...) -> None: ...

class LedgerRequest(_message.Message):
    __slots__ = ("plan", "catalog", "context", "ledger", "results")
    PLAN_FIELD_NUMBER: _ClassVar[int]
    CATALOG_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    LEDGER_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    plan: _struct_pb2.Value
    catalog: _struct_pb2.Value
    context: _struct_pb2.Value
    ledger: _ledger_pb2.Ledger
    results: _containers.RepeatedCompositeFieldContainer[_ledger_pb2.StepResult]
    def __init__(self, plan: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., catalog: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., context: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., ledger: _Optional[_Union[_ledger_pb2.Ledger, _Mapping]] = ..., results: _Optional[_Iterable[_Union[_ledger_pb2.StepResult, _Mapping]]] = ...) -> None: ...

class LedgerResponse(_message.Message):
    __slots__ = ("ok", "diagnostics", "repair_prompt", "ledger")
    OK_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    REPAIR_PROMPT_FIELD_NUMBER: _ClassVar[int]
    LEDGER_FIELD_NUMBER: _ClassVar[int]
    ok: bool
    diagnostics: _containers.RepeatedCompositeFieldContainer[_diagnostic_pb2.Diagnostic]
    repair_prompt: str
    ledger: _ledger_pb2.Ledger
    def __init__(self, ok: bool = ..., diagnostics: _Optional[_Iterable[_Union[_diagnostic_pb2.Diagnostic, _Mapping]]] = ..., repair_prompt: _Optional[str] = ..., ledger: _Optional[_Union[_ledger_pb2.Ledger, _Mapping]] = ...) -> None: ...

class GetPlanSchemaRequest(_message.Message):
    __slots__ = ("catalog", "context")
    CATALOG_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    catalog: _struct_pb2.Value
    context: _struct_pb2.Value
    def __init__(self, catalog: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., context: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ...) -> None: ...

class GetPlanSchemaResponse(_message.Message):
    __slots__ = ("ok", "diagnostics", "repair_prompt", "schema_json", "instructions")
    OK_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    REPAIR_PROMPT_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_JSON_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    ok: bool
    diagnostics: _containers.RepeatedCompositeFieldContainer[_diagnostic_pb2.Diagnostic]
    repair_prompt: str
    schema_json: str
    instructions: str
    def __init__(self, ok: bool = ..., diagnostics: _Optional[_Iterable[_Union[_diagnostic_pb2.Diagnostic, _Mapping]]] = ..., repair_prompt: _Optional[str] = ..., schema_json: _Optional[str] = ..., instructions: _Optional[str] = ...) -> None: ...
