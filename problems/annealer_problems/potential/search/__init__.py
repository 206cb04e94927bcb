"""How the default move chooses its next point.

Each part is a state machine that the driver's loop turns once a step: `begin` writes the first
point into `trial`, and `take` is told its value, then writes the next or returns False.
"""
