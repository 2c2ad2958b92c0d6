"""The rules of negotiation and mediation, and the messages that they exchange."""
