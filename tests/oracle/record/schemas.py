"""Records the schemas of all of ATen's functions, in the notation that Wick prints its own in.

Usage: python schemas.py OUTPUT.gz
"""

import gzip
import sys

import torch
from subjects import require_pinned_version

# The defaults of these types are integers in a schema.
ENUMERATORS: dict[str, dict[float, str]] = {"ScalarType": {4: "int64", 6: "float32"}, "MemoryFormat": {0: "Contiguous"}}


def type_name(kind):
    """A list's fixed length, and whether an integer may be symbolic, mean nothing to Wick."""
    if isinstance(kind, torch.ListType):
        return type_name(kind.getElementType()) + "[]"
    if isinstance(kind, torch.OptionalType):
        return type_name(kind.getElementType()) + "?"
    return {"SymInt": "int", "SymBool": "bool", "number": "Scalar"}.get(str(kind), str(kind))


def default_text(argument):
    value = argument.default_value
    if value is None or isinstance(value, bool):
        return str(value)
    if isinstance(value, list):
        # A list of one value stands for that value along every axis.
        return str(value[:1] if len(set(value)) == 1 else value)
    if isinstance(value, int | float):
        return ENUMERATORS.get(type_name(argument.real_type).rstrip("?"), {}).get(value, f"{value:g}")
    return f'"{value}"'


def parameter_text(argument):
    default = "=" + default_text(argument) if argument.has_default_value() else ""
    return f"{type_name(argument.real_type)}{'!' * argument.is_out} {argument.name}{default}"


def schema_text(schema):
    name = ".".join(filter(None, [schema.name, schema.overload_name]))
    results = ", ".join(type_name(each.real_type) for each in schema.returns)
    result = results if len(schema.returns) == 1 else f"({results})"
    return f"{name}({', '.join(map(parameter_text, schema.arguments))}) -> {result}\n"


require_pinned_version()
schemas = sorted(schema_text(each) for each in torch._C._jit_get_all_schemas() if each.name.startswith("aten::"))
with gzip.GzipFile(sys.argv[1], "wb", mtime=0) as output:
    output.write("".join(schemas).encode())
