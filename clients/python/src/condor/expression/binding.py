from condor.errors import unsupported
from condor.expression.evaluate import Environment, read_expression
from condor.expression.paths import follow, read_segments
from condor.v1 import expression_pb2 as pb
from condor.values import JsonObject


class Binding:
    """Puts an expression's value at one place in a JSON document."""

    def __init__(self, binding: pb.Binding) -> None:
        self._parent = read_segments(binding.path)
        if not self._parent or None in self._parent:
            raise unsupported("a binding names no single place")
        self.key = self._parent.pop()
        self.value = read_expression(binding.value)
        self._omit_if_null = binding.omit_if_null

    def apply(self, document: JsonObject, env: Environment) -> None:
        parent = follow(document, self._parent)
        value = self.value.require(env)
        if value is None and self._omit_if_null and isinstance(parent, dict):
            parent.pop(self.key, None)
        else:
            parent[self.key] = value
