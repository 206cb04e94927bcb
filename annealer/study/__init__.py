"""Comparing variants of a run file: plan -> trials -> runner -> store -> standings -> report."""
