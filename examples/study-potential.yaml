# Three ways to cool V(x) in the same number of steps, judged by where a run ends.
problem: {type: potential, start: [0], step: 0.1}
stop: {steps: 20_000}
variants:
  geometric: {schedule: {type: geometric, start: 2, end: 1e-4}}
  logarithmic: {schedule: {type: logarithmic, c: 1.06}}   # just over the depth of the trap at x = 1
  adaptive: {schedule: {type: adaptive, start: 2, end: 1e-4, stage: 100}}
judge: final
success: 0.6676   # within 0.02 of the global minimum at x = -2
runs: 400
seed: 1
