"""Decisions: functions from phases and a target to plans. Nothing here writes code."""
