"""Contracts other than the best one."""
