# The classic experiment: a periodic 128x128 lattice, started at random, and 100 sweeps of single
# flips at random sites. At T = 1 it grows domains; with temperature 3 it stays noise.
#   annealer solve ising-classic.yaml --plot cold.png
#   annealer solve ising-classic.yaml --set schedule.temperature=3 --plot hot.png
problem: {type: ising, lattice: [128, 128], move: single}
schedule: {type: constant, temperature: 1}
stop: {sweeps: 100}
seed: 1
