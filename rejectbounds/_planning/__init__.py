"""How many validation rows `certify` needs."""
