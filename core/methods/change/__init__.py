"""Change between two dates, with labels or without."""
