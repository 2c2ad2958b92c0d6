"""The policy for processes that are lost or hang, which is the same for every job.

Work whose process is lost is done again. Any process may be killed from outside, so a strategy is blamed only
if the losses keep falling in its calls. A call that outlasts its limit is a hang.
"""

MOST_LOSSES = 10  # In a row, on one piece of work. It is then given up, with no culprit.
LOSSES_TO_BLAME = 4
SILENCES_TO_BLAME = 2  # Of an actor, since one silence may be a machine that vanished.


def no_answer(seconds: float) -> str:
    return f"no answer within {seconds:g} s"
