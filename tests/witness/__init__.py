"""The simulator against witnesses that share no code with it."""
