"""Strategies written after published ones. docs/reference/field.md says how each departs from them."""

STRATEGIES = {
    "spgp": "hyperpact.agents.spgp.strategy:SPGP",
    "thefawkes": "hyperpact.agents.field.thefawkes:TheFawkes",
    "metaagent": "hyperpact.agents.field.metaagent:MetaAgent",
    "cuhkagent": "hyperpact.agents.field.cuhkagent:CUHKAgent",
    "omac": "hyperpact.agents.field.omac:OMAC",
    "iamhaggler2012": "hyperpact.agents.field.iamhaggler:IAMhaggler2012",
    "atlas3": "hyperpact.agents.field.atlas3:Atlas3",
    "ponpoko": "hyperpact.agents.field.ponpoko:PonPoko",
    "agreeableagent2018": "hyperpact.agents.field.agreeable:AgreeableAgent2018",
    "agentherb": "hyperpact.agents.field.agentherb:AgentHerb",
    "micro": "hyperpact.agents.field.micro:MiCRO",
}
