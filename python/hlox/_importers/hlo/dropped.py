"""The attributes that the importers drop, each with the reason why it cannot change a result.

Any other attribute that no rule reads is refused. The exception is one of StableHLO's that is
named after a dialect, such as `mhlo.sharding`: MLIR lets every tool discard those.
"""

_PLACEMENT = "It says where a value lives or an op runs, and hlox has one device"
_PROMISE = "It promises something about the operands, and hlox is right without that"
_REMARK = "It is a note for people and for tools"
_SCHEDULE = "It is for XLA's own back ends, which must give the same values with it and without"

#: Of an instruction, if its rule does not read it.
DROPPED = {
    "allowed_direction": _PLACEMENT,
    "backend_config": _SCHEDULE,
    "control-predecessors": "They are defined earlier, and effects happen in the order written",
    "convolution_kind": _SCHEDULE,
    "deduplicated_name": _REMARK,
    "execution_thread": _PLACEMENT,
    "frontend_attributes": _REMARK,
    "group_id": _PLACEMENT,
    "indices_are_sorted": _PROMISE,
    "inferred_dimension": "It names the axis of a reshape that the written shape makes dynamic",
    "is_associative": _PROMISE,
    "is_composite": "The computation that is called defines a composite",
    "is_stable": "A top-k is always stable. A sort reads it",
    "known_expanding_dimensions": _PROMISE,
    "known_nonexpanding_dimensions": _PROMISE,
    "literal": "XLA hands it to no target of a custom call on a CPU",
    "metadata": _REMARK,
    "origin": _REMARK,
    "output_to_operand_aliasing": "It lets a fusion reuse memory. A custom call reads it",
    "overflowFlags": _PROMISE,
    "parameter_replication": _PLACEMENT,
    "result_accuracy": "It chooses among versions of a function, and hlox has one",
    "scan_dim_size": "It repeats a size of the operands",
    "schedule": _SCHEDULE,
    "sharding": _PLACEMENT,
    "statistics": _REMARK,
    "unique_indices": _PROMISE,
}

#: Of an HLO module.
DROPPED_FROM_MODULES = {
    "alias_passthrough_params": _SCHEDULE,
    "allow_spmd_sharding_propagation_to_output": _PLACEMENT,
    "allow_spmd_sharding_propagation_to_parameters": _PLACEMENT,
    "backend_config": _SCHEDULE,
    "debug_attributes": _REMARK,
    "frontend_attributes": _REMARK,
    "is_scheduled": "Any order of the instructions gives the same values",
    "num_partitions": "The program runs as the first device, and its collectives are refused",
    "origin_recovery_table": _REMARK,
    "replica_count": "The program runs as the first replica, and its collectives are refused",
}
