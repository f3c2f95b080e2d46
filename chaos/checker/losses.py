"""Promise 5: what the graph loses is noticed, and comes back only when a person asks for it."""

from collections.abc import Iterator

from chaos.checker.evidence import Evidence, Span


def unnoticed(evidence: Evidence) -> Iterator[str]:
    for loss in evidence.losses:
        if loss.run.code != 1 or "verify" not in loss.run.stderr:
            yield f"the run after the loss did not exit with 1 and name `verify` ({loss.run.code})"
        if loss.repair.code != 1:
            yield f"`verify --repair` of an emptied graph exited with {loss.repair.code}"


def reimported(evidence: Evidence) -> Iterator[str]:
    for loss in evidence.losses:
        had_landed = {p.body for p in evidence.posts if p.has_landed and p.ended < loss.at}
        unasked = Span(loss.at, loss.repair.began)
        for post in evidence.forwards:
            path = evidence.record_in(post.body).path
            if post.began in unasked and post.body in had_landed and path in loss.done:
                yield f"{path} was imported again before `verify --repair`"


def differences_at_the_end(evidence: Evidence) -> Iterator[str]:
    if (verify := evidence.verify).code:
        yield f"`verify` exits with {verify.code}: {' '.join(verify.stdout.split())}"
