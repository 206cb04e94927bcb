# The schedules on a spin glass: a periodic 8x8x8 lattice with random couplings of +1 and -1.
problem: {type: ising, file: study-glass.txt}
stop: {sweeps: 200}
success: -916   # the lowest energy that runs 100 times as long reach
runs: 100
seed: 1
