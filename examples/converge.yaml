# Four states on a line, with a local minimum of depth 2 at the left end.
#   annealer converge examples/converge.yaml
#   annealer converge examples/converge.yaml --set schedule.c=1
problem:
  type: chain
  costs: [1, 3, 0, 2]
  proposal:
    - [3/4, 1/4, 0, 0]
    - [1/4, 1/2, 1/4, 0]
    - [0, 1/4, 1/2, 1/4]
    - [0, 0, 1/4, 3/4]
schedule: {type: logarithmic, c: 2}
stop: {steps: 10000}
seed: 1
