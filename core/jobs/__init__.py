"""One function a job: plain data in, files and plain data out."""
