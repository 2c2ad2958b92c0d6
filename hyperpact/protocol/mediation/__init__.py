"""A mediator proposes contracts, and questions the parties' agents."""
