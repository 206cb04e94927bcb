# How slowly must V(x) be cooled to end in its global minimum, at x = -2?
problem: {type: potential, start: [0], step: 0.1}
schedule: {type: adaptive, start: 2, end: 1e-4, stage: 100, below: 0.2, shrink: 0.5}
grid:
  schedule.cooling: [0.9, 0.5, 0.25, 0.1, 0.05, 0.02, 0.01, 0.0025]
judge: final
success: 0.6676   # within 0.02 of x = -2
runs: 500
seed: 1
