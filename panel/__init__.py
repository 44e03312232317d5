"""The labelling panel: a dock over the core's `LiveMap` and the toolbox entries."""
