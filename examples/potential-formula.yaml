# Himmelblau's function, tilted so that one of its four minima is the lowest.
#   annealer solve examples/potential-formula.yaml --plot himmelblau.png
problem:
  type: potential
  expression: (x[0]**2 + x[1] - 11)**2 + (x[0] + x[1]**2 - 7)**2 + x[0] + x[1]
  bounds: [[-5, 5], [-5, 5]]
seed: 1
