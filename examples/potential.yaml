# The quartic V(x), cooled with the plain step. About two runs in three end at x = -2.
#   annealer solve examples/potential.yaml --plot potential.png
problem: {type: potential, start: [0], step: 0.1}
schedule: {type: adaptive, start: 2, end: 1e-4, cooling: 0.02, stage: 100}
runs: 200
seed: 1
