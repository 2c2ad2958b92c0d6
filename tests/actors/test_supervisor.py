"""The loop that every job recovers with. The tests of each job lose real actors."""

import pytest

from hyperpact.actors.supervisor import ActorLost, retry, unrecoverable
from hyperpact.errors import HyperpactError


def losing(log, name, times):
    def step():
        log.append(name)
        if log.count(name) <= times:
            raise ActorLost(f"{name} {log.count(name)}")
        return "done"

    return step


def test_work_goes_on_only_after_a_repair_that_lost_nothing():
    log = []
    assert retry(losing(log, "work", 1), unrecoverable("it"), losing(log, "repair", 1)) == "done"
    assert log == ["work", "repair", "repair", "work"]


def test_a_job_outlives_nine_losses_and_reports_the_tenth():
    assert retry(losing([], "work", 9), unrecoverable("the job")) == "done"
    with pytest.raises(HyperpactError, match=r"the job cannot be recovered.* 10 times in a row.*work 10$"):
        retry(losing([], "work", 10), unrecoverable("the job"))
