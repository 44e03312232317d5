"""The band table: its rows, how they are found and checked, and the user's corrections."""
