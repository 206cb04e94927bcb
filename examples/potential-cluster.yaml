# 13 Lennard-Jones atoms. The lowest energy, -44.326801, is that of an icosahedron.
#   annealer solve examples/potential-cluster.yaml
problem:
  type: potential
  expression: >
    sum(4 / sum((x[i:i+3] - x[j:j+3])**2)**6 - 4 / sum((x[i:i+3] - x[j:j+3])**2)**3
        for i in range(0, n, 3) for j in range(0, i, 3))
  bounds: [[-2, 2]]
  dimensions: 39
seed: 1
