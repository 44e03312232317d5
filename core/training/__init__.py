"""From an image and labelled pixels to a fitted model, and what that says of the labels."""
