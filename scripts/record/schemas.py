"""Records ATen's schemas to test/export/schemas.jsonl.gz, against which test/schemas.test.ts checks our declarations."""

import pathlib

import torch
from output import write_cases
from program import Json


def describe(schema: torch.FunctionSchema) -> Json:
    name, overload = schema.name.removeprefix("aten::"), schema.overload_name or "default"
    tags = getattr(getattr(torch.ops.aten, name), overload).tags
    return {"op": f"{name}.{overload}", "schema": str(schema).removeprefix("aten::"), "core": torch.Tag.core in tags}


if __name__ == "__main__":
    # The others belong to TorchScript's interpreter, and no exported graph calls them.
    dispatched = set(torch._C._dispatch_get_all_op_names())
    schemas = [
        schema
        for schema in torch._C._jit_get_all_schemas()
        if schema.name.startswith("aten::") and f"{schema.name}.{schema.overload_name}".rstrip(".") in dispatched
    ]
    path = pathlib.Path(__file__).resolve().parents[2] / "test" / "export" / "schemas.jsonl.gz"
    write_cases(path, sorted(map(describe, schemas), key=lambda one: one["op"]))
