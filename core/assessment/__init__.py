"""How far a map agrees with reference labels, and what that says about class areas."""
