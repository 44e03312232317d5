"""Samples an image, and finds what can be known of it before any label."""
