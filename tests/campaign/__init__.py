"""Campaigns that hunt for novac's own faults with generated programs. docs/safety.md describes them."""
