"""From a layer's rows to classes, and to the pixels that each label covers."""
