"""Two dates of one place as one stack: aligned, matched in brightness, and compared."""
