"""Decisions: functions from stages and a target to plans. Nothing here writes code."""
