"""Satellite products as they are downloaded: which files are bands, and which mark clouds."""
