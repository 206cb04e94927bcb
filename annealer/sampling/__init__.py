"""Metropolis-Hastings sampling: chains at fixed temperatures, and what their draws show."""
