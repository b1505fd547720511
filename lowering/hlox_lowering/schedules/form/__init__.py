"""The form that schedules work on: stages, and the plans that are made for them."""
