"""Results for people: tables, progress and pictures."""
