# The ground state of a spin glass: 8x8x8 spins with random couplings of +1 and -1.
#   annealer solve spin-glass.yaml
problem: {type: ising, file: study-glass.txt}
stop: {sweeps: 5000}
