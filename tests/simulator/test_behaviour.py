from simulator.behaviour import Behaviour, Decision, Fault, Limits

MIDNIGHT = 20_000 * 86_400


def faults(limits, count, prompt=""):
    return [limits.admit(prompt, now=10.0 * call).fault for call in range(count)]


def test_the_window_slides():
    limits = Limits(Behaviour(window_calls=2), now=0)

    fates = [limits.admit("", now) for now in (0, 30, 59, 60, 61)]

    full = Fault.WINDOW_FULL
    assert fates == [
        Decision(),
        Decision(),
        Decision(full, reset_at=60),
        Decision(),
        Decision(full, reset_at=90),
    ]


def test_a_real_day_ends_at_midnight():
    limits = Limits(Behaviour(day_calls=1), now=MIDNIGHT - 100)

    fates = [limits.admit("", MIDNIGHT + seconds) for seconds in (-100, -1, 0)]

    assert fates == [Decision(), Decision(Fault.DAY_SPENT, reset_at=MIDNIGHT), Decision()]


def test_a_short_day_begins_with_the_run():
    limits = Limits(Behaviour(day_calls=0, day_seconds=10), now=1003)

    assert limits.admit("", 1004).reset_at == 1013


def test_random_faults_follow_the_seed():
    def run(seed):
        return faults(Limits(Behaviour(fault_rate=0.5, seed=seed), now=0), 500)

    assert run(1) == run(1) != run(2)
    assert set(run(1)) == {None, *Behaviour().random_faults}


def test_a_script_plays_once_whatever_else_is_changed():
    limits = Limits(Behaviour(script=(None, Fault.EMPTY)), now=0)
    played = faults(limits, 3)

    limits.change({"latency_seconds": 1})

    assert played + faults(limits, 2) == [None, Fault.EMPTY, None, None, None]
