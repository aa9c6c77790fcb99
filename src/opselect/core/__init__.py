"""The compiled machinery that every policy stands on."""
