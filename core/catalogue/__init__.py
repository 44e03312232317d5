"""From a place and dates to local files, through a STAC catalogue."""
