# Twelve teams in a 3 x 4 grid of rooms. The flows are made up.
problem: {type: qap, file: office12.dat}
