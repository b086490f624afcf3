"""GMLVQ, after Schneider, Biehl and Hammer (2009)."""
