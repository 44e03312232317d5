"""What every job needs to run: errors, feedback, threads, translation, optional packages."""
