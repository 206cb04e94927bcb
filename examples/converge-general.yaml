# An acceptance rule with no temperature. Q is positive but not symmetric, so the two global
# minima do not get equal shares.
#   annealer converge examples/converge-general.yaml
problem:
  type: chain
  costs: [0, 0, 1]
  proposal: [[0.5, 0.1, 0.4], [0.3, 0.3, 0.4], [0.2, 0.2, 0.6]]
acceptance:
  type: general
  probability: min(1, (n + 1) ** -delta)
  limit: 1 if delta <= 0 else 0
stop: {steps: 10000}
seed: 1
