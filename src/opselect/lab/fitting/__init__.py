"""`fit`: odds and values from how whole runs end."""
