"""Playing with other negotiation tools."""
