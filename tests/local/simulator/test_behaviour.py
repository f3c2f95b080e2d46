from gateway.local.simulator.behaviour import Behaviour, Bouncer, Fate, Fault

MIDNIGHT = 20_000 * 86_400


def faults(bouncer, count, prompt=""):
    return [bouncer.admit(prompt, now=10.0 * call).fault for call in range(count)]


def test_the_window_slides():
    bouncer = Bouncer(Behaviour(window_calls=2), now=0)

    fates = [bouncer.admit("", now) for now in (0, 30, 59, 60, 61)]

    full = Fault.WINDOW_FULL
    assert fates == [Fate(), Fate(), Fate(full, reset_at=60), Fate(), Fate(full, reset_at=90)]


def test_a_real_day_ends_at_midnight():
    bouncer = Bouncer(Behaviour(day_calls=1), now=MIDNIGHT - 100)

    fates = [bouncer.admit("", MIDNIGHT + seconds) for seconds in (-100, -1, 0)]

    assert fates == [Fate(), Fate(Fault.DAY_SPENT, reset_at=MIDNIGHT), Fate()]


def test_a_short_day_begins_with_the_run():
    bouncer = Bouncer(Behaviour(day_calls=0, day_seconds=10), now=1003)

    assert bouncer.admit("", 1004).reset_at == 1013


def test_random_faults_follow_the_seed():
    def run(seed):
        return faults(Bouncer(Behaviour(fault_rate=0.5, seed=seed), now=0), 500)

    assert run(1) == run(1) != run(2)
    assert set(run(1)) == {None, *Fault} - {Fault.HANG}


def test_a_script_plays_once_whatever_else_is_changed():
    bouncer = Bouncer(Behaviour(script=(None, Fault.EMPTY)), now=0)
    played = faults(bouncer, 3)

    bouncer.change({"latency_seconds": 1})

    assert played + faults(bouncer, 2) == [None, Fault.EMPTY, None, None, None]
