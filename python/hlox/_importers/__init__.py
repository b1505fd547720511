"""Programs from files: HLO text, StableHLO and protos."""
