"""Turns results into sentences, tables and pages."""
