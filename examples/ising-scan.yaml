# Through the transition at T = 2.269, with the exact curves.
#   annealer sample ising-scan.yaml --plot scan.png
problem: {type: ising, lattice: [32, 32]}
temperatures: {start: 1.5, end: 3.2, count: 18}
stop: {sweeps: 10000}
seed: 1
