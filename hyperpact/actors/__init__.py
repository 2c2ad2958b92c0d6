"""Issues, constraints, agents and the mediator as Ray actors: the only code that imports Ray."""
