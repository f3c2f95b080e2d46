"""Episodes in the bundled service's shape."""

RHINE = "The Rhine flows through Basel and Cologne. Rotterdam lies on the Rhine."
DANUBE = "The Danube flows through Vienna and Budapest. The Rhine is linked to the Danube."


def episode(content=RHINE, name="Rivers", description="", **more):
    return {
        "name": name,
        "content": content,
        "source_description": description,
        "reference_time": "2024-03-01T00:00:00Z",
        "group_id": "vault",
        **more,
    }
