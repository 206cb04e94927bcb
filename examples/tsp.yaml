# The shortest round trip through 50 European cities, in km as the crow flies.
problem: {type: tsp, file: europe.csv, first: Lisbon}
seed: 1
