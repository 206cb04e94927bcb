"""From files, arrays and graphs to a route that is asked for."""
