"""The form that schedules work on: phases, and the plans that are made for them."""
