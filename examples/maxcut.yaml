# Split the 20 corners of a dodecahedron in two. The best cut has 24 of the 30 edges.
#   annealer solve maxcut.yaml --plot cut.png
problem: {type: maxcut, file: maxcut-dodecahedron.txt}
