"""A map that follows its labels as they change, for the panel and for notebooks."""
