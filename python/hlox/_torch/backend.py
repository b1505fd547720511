"""The `torch_dynamo_backends` entry point."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import fx
from torch._dynamo.backends.common import aot_autograd

from hlox._importers.torch.decompositions import decompositions
from hlox._torch.partition import partitioned
from hlox._torch.saved import split
from hlox_dialect.errors import InvalidArgument


def compile_graph(
    module: fx.GraphModule,
    examples: Sequence[Any],
    *,
    options: Mapping[str, Any] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    """Has PyTorch remove mutation and derive the gradient, and compiles the graphs it gives."""
    if unknown := sorted(set(options or ()) - {"freeze"}):
        raise InvalidArgument(f"hlox has one option, 'freeze', but got {unknown}")
    if mode is not None:
        raise InvalidArgument(f"hlox has no modes, but got mode={mode!r}")
    return aot_autograd(
        fw_compiler=partial(_compile, "forward", False),
        bw_compiler=partial(_compile, "backward", False),
        inference_compiler=partial(_compile, "inference", bool(options and options.get("freeze"))),
        partition_fn=split,
        decompositions=decompositions(),
        keep_inference_input_mutations=True,
    )(module, examples)


def _compile(name: str, freezes: bool, module: fx.GraphModule, _: Any) -> Callable[..., Any]:
    inputs, weights = module.graph.find_nodes(op="placeholder"), set()
    if freezes:
        numbers = torch._guards.TracingContext.get().fw_metadata.static_input_indices
        weights = {inputs[number] for number in numbers}
    nodes = [node for node in module.graph.nodes if node.op == "call_function"]
    for node in (node for node in nodes if "val" not in node.meta and node.users):
        # The nodes that replay a checkpoint's random draws come without examples.
        args, kwargs = fx.map_arg((node.args, node.kwargs), lambda x: x.meta.get("val"))
        with torch._guards.detect_fake_mode([x.meta.get("val") for x in inputs]):
            node.meta["val"] = node.target(*args, **kwargs)
    run = partitioned(name, nodes, inputs, module.graph.output_node().args[0], weights)

    def call(arguments: list[Any]) -> Any:
        results = run(*arguments)
        arguments.clear()  # So that autograd can free what the backward pass has used.
        return results

    call._boxed_call = True  # type: ignore[attr-defined]
    return call
