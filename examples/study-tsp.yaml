# Which schedule suits plain 2-opt annealing of 200 cities, from a random tour?
# With no `variants` and no `grid`, the schedules are compared, and greedy descent.
problem: {type: tsp, file: cities200.csv, move: two-opt}
stop: {steps: 1_000_000}
runs: 20
seed: 1
